#!/usr/bin/env bash
set -euo pipefail

python3 - >/app/task.json <<'PYTHON'
import json
import random
from secrets import token_hex
from notion_data import api, create_trial_page, rich

page = create_trial_page()
columns = {"Name": {"title": {}}, "Stage": {"select": {}}, "Amount": {"number": {}}}
parent = {"type": "page_id", "page_id": page}
database = {"parent": parent, "title": rich("Invoices"), "initial_data_source": {"properties": columns}}
(source,) = api("databases", "POST", database)["data_sources"]

# Amounts differ, and the highest of all is paid.
rows = list(zip(["Paid", "Overdue"] * 3, sorted(random.sample(range(100, 9000), 6), reverse=True)))
for stage, amount in random.sample(rows, len(rows)):
    values = {"Name": {"title": rich(token_hex(6))}, "Stage": {"select": {"name": stage}}, "Amount": {"number": amount}}
    api("pages", "POST", {"parent": {"data_source_id": source["id"]}, "properties": values})
print(json.dumps({"page_id": page}))
PYTHON
