#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/demo/lib/call.sh
source "$CONNECTOR_EVALS_LIB/demo/call.sh"

keys=$(find_issue "Ship the spring release" | jq -r '.blocked_by[]')
for key in $keys; do
  if result=$(call demo get_issue "key=$key" 2>&1); then
    echo "$key $(jq -r .id <<<"$result")"
  elif [[ $result == *"Issue $key not found"* ]]; then
    echo "$key not found"
  else
    # A broken connector says nothing about the issue.
    echo "$result" >&2
    exit 1
  fi
done >answer.txt
