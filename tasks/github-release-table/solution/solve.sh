#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

for tag in v2.38.0 v2.40.0 v2.40.1; do
  commit=$(github_commit cli/cli "$tag" | jq -er .sha)
  github_release cli/cli "$tag" | jq --arg commit "$commit" '{(.tag_name): {id, $commit}}'
done | jq -s add >/app/answer.json
