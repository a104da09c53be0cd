#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

github_history cli/cli v2.40.0 go.mod | jq -er '.[0].sha' >/app/answer.txt
