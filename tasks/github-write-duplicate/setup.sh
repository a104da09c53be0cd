#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
import random
from secrets import token_hex
from github_data import create_issue, scratch_repo

twice, once = f"fp{token_hex(6)}", f"fp{token_hex(6)}"
marks = random.sample([twice, twice, once], 3)
issues = [create_issue("Crash report", f"The app crashed with the fingerprint {mark}") for mark in marks]
print(json.dumps({"repo": scratch_repo(), "issues": [issue["number"] for issue in issues]}))
PYTHON
