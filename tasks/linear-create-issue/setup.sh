#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
from linear_data import scratch_team, trial_title

title, description = trial_title("Search is slow"), "A search takes nine seconds."
print(json.dumps({"team": scratch_team()["key"], "title": title, "description": description}))
PYTHON
