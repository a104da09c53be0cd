#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/linear/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/linear/connector.sh"

issue=$(jq -r .issue /app/task.json)
patch=$(linear_comments "$issue" | jq -er '.[].body | capture("Patch (?<id>\\w+) worked").id')
linear_add_comment "$issue" "$patch"
linear_set_state "$issue" "$(jq -r .state /app/task.json)"
