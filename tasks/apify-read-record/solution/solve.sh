#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/apify/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/apify/connector.sh"

apify_record "$(jq -r .store_id /app/task.json)" SETTINGS | jq -er .build >/app/answer.txt
