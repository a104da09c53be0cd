#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
import random
from secrets import token_hex
from connector_evals import trial_id
from linear_data import create_issue, scratch_team

team = scratch_team()
for priority in random.sample([1, 2, 3, 4], 4):
    create_issue(team, "Disk is full", priority=priority, description=f"Seen on the host db{token_hex(6)}")
print(json.dumps({"text": trial_id()}))
PYTHON
