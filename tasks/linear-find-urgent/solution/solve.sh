#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/linear/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/linear/connector.sh"

issue=$(linear_find "$(jq -r .text /app/task.json)" 1)
linear_issue "$issue" | jq -er '.description | split(" ") | last' >/app/answer.txt
