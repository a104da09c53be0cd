#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/demo/lib/call.sh
source "$CONNECTOR_EVALS_LIB/demo/call.sh"

key=$(find_issue Incident status=open | jq -r .key)
call demo get_issue "key=$key" | jq -er '.body | scan("req_[0-9a-f]+")' >answer.txt
