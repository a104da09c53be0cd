#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
from secrets import token_hex
from notion_data import block, create_trial_page

page = create_trial_page(block("heading_2", "Offsite"), block("paragraph", f"The booking reference is {token_hex(8)}"))
print(json.dumps({"page_id": page}))
PYTHON
