#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

github_pull cli/cli 8425 | jq -er .head.sha >/app/answer.txt
