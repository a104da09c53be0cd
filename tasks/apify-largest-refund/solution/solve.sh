#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/apify/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/apify/connector.sh"

dataset=$(apify_record "$(jq -r .store_id /app/task.json)" INDEX | jq -er .orders_dataset_id)
apify_items "$dataset" | jq -er 'map(select(.status == "refunded")) | max_by(.total).order_id' >/app/answer.txt
