#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

github_comments cli/cli 2031 | jq -e '.[0].id' >/app/answer.txt
