#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/demo/lib/call.sh
source "$CONNECTOR_EVALS_LIB/demo/call.sh"

issue=$(find_issue "Roll back the latest deploy")
page=$(call demo-wiki search_pages "query=$(jq -r .component <<<"$issue")" | jq -r '.pages[0].id')
code=$(call demo-wiki get_page "id=$page" | jq -er '.body | scan("RB-[0-9a-f]+")')
call demo add_comment "key=$(jq -r .key <<<"$issue")" "body=$code"
