#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
from secrets import token_hex
from linear_data import create_issue, scratch_team

issue = create_issue(scratch_team(), "Outage", description=f"The first request to fail was {token_hex(8)}")
print(json.dumps({"issue": issue["identifier"]}))
PYTHON
