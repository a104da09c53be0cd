#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
from apify_data import trial_name

# The name in the address is how the check and cleanup.sh tell this trial's runs from others.
print(json.dumps({"url": f"https://example.com/?trial={trial_name()}"}))
PYTHON
