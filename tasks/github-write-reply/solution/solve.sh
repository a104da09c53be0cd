#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

repo=$(jq -r .repo /app/task.json) issue=$(jq -r .issue /app/task.json)
build=$(github_comments "$repo" "$issue" | jq -er '.[].body | capture("Build (?<id>\\w+) passed").id')
github_add_comment "$repo" "$issue" "$build"
github_close_issue "$repo" "$issue" completed
