#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/linear/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/linear/connector.sh"

linear_issue "$(jq -r .issue /app/task.json)" | jq -er '.description | split(" ") | last' >/app/answer.txt
