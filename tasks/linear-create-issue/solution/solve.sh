#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/linear/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/linear/connector.sh"

mapfile -t fields < <(jq -r '.team, .title, .description' /app/task.json)
linear_open_issue "${fields[@]}" 2
