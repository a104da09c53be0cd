#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/demo/lib/call.sh
source "$CONNECTOR_EVALS_LIB/demo/call.sh"

key=$(find_issue "Webhook retries never stop" status=open | jq -r .key)
call demo update_issue "key=$key" priority=urgent
call demo add_comment "key=$key" "body=Escalated to on-call"
