#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/demo/lib/call.sh
source "$CONNECTOR_EVALS_LIB/demo/call.sh"

page=1
while [[ $page != null ]]; do
  result=$(call demo search_issues status=open label=regression "page=$page")
  jq -r '.issues[].key' <<<"$result"
  page=$(jq .next_page <<<"$result")
done >answer.txt
