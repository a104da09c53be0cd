#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
from secrets import token_hex
from notion_data import block, create_page, create_trial_page

page = create_trial_page()
for title in ("Staging", "Production"):
    steps = {step: block("paragraph", f"Use the snapshot {token_hex(8)}") for step in ("Deploy", "Rollback")}
    create_page(page, title, *(block("toggle", step, children=[inside]) for step, inside in steps.items()))
print(json.dumps({"page_id": page}))
PYTHON
