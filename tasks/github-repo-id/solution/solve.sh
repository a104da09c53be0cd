#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

github_repo cli/go-gh | jq -e .id >/app/answer.txt
