#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/demo/lib/call.sh
source "$CONNECTOR_EVALS_LIB/demo/call.sh"

key=$(find_issue "Receipts arrive twice" | jq -r .duplicate_of)
component=$(call demo get_issue "key=$key" | jq -r .component)
team=$(call demo list_components | jq -r --arg name "$component" '.components[] | select(.name == $name).team_id')
call demo get_team "id=$team" | jq -r .on_call_channel >answer.txt
