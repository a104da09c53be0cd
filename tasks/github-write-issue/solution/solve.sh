#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

github_open_issue "$(jq -r .repo /app/task.json)" "$(jq -r .title /app/task.json)" "$(jq -r .body /app/task.json)"
