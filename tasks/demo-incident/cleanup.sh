#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/demo/lib/api.sh
source "$CONNECTOR_EVALS_LIB/demo/api.sh"

keys=$(api /issues --get --data-urlencode "query=Incident $CONNECTOR_EVALS_TRIAL_ID" | jq -r '.issues[].key')
for key in $keys; do
  api "/issues/$key" --request DELETE
done
