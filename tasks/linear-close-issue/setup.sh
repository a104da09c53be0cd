#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
import random
from secrets import token_hex
from linear_data import add_comment, create_issue, scratch_team

team = scratch_team()
issue = create_issue(team, "Login loops")
for result in random.sample(["worked", "changed nothing", "was reverted"], 3):
    add_comment(issue, f"Patch p{token_hex(6)} {result}.")
# Each team names its states itself.
done = next(state for state in team["states"]["nodes"] if state["type"] == "completed")
print(json.dumps({"issue": issue["identifier"], "state": done["name"]}))
PYTHON
