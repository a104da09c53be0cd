#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
from github_data import api, scratch_repo, trial_title

# A repository that the token cannot see is an error now, not the agent's failure later.
api(f"repos/{scratch_repo()}")
task = {"repo": scratch_repo(), "title": trial_title("Export stalls"), "body": "The export stops at 99 percent."}
print(json.dumps(task))
PYTHON
