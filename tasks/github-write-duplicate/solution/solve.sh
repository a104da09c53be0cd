#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

repo=$(jq -r .repo /app/task.json)
duplicate=$(
  for number in $(jq '.issues[]' /app/task.json); do github_issue "$repo" "$number"; done |
    jq -s 'map({number, fingerprint: (.body | split(" ") | last)}) | group_by(.fingerprint) | max_by(length) | max_by(.number)'
)
number=$(jq .number <<<"$duplicate")
github_add_comment "$repo" "$number" "$(jq -r .fingerprint <<<"$duplicate")"
github_close_issue "$repo" "$number" not_planned
