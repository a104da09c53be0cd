#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

tag=$(github_latest_release cli/go-gh | jq -er .tag_name)
github_commit cli/go-gh "$tag" | jq -er .sha >/app/answer.txt
