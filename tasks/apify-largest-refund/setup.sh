#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
import random
from secrets import token_hex
from apify_data import api, create_storage

# Totals differ, and the highest of all is not a refund.
totals = sorted(random.sample(range(10, 5000), 60), reverse=True)
statuses = ["paid", "shipped", "refunded"]
orders = [{"order_id": token_hex(6), "status": statuses[n % 3], "total": total} for n, total in enumerate(totals)]
random.shuffle(orders)

dataset, store = create_storage("datasets"), create_storage("key-value-stores")
api(f"datasets/{dataset}/items", "POST", orders)
api(f"key-value-stores/{store}/records/INDEX", "PUT", {"orders_dataset_id": dataset})
print(json.dumps({"store_id": store}))
PYTHON
