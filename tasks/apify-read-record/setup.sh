#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
from secrets import token_hex
from apify_data import api, create_storage

store = create_storage("key-value-stores")
api(f"key-value-stores/{store}/records/SETTINGS", "PUT", {"build": token_hex(8), "previous_build": token_hex(8)})
print(json.dumps({"store_id": store}))
PYTHON
