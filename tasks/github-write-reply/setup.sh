#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
import random
from secrets import token_hex
from github_data import add_comment, create_issue, scratch_repo

issue = create_issue("Nightly build", "Which build can we ship?")
for result in random.sample(["passed", "failed", "was cancelled"], 3):
    add_comment(issue, f"Build b{token_hex(6)} {result}.")
print(json.dumps({"repo": scratch_repo(), "issue": issue["number"]}))
PYTHON
