#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
from secrets import token_hex
from notion_data import block, create_trial_page

print(json.dumps({"page_id": create_trial_page(block("paragraph", f"Hand over the ticket {token_hex(8)}"))}))
PYTHON
