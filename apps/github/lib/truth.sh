# shellcheck shell=bash

# truth PATH FILTER
# For a short task's `expect`: prints what the jq filter takes from GitHub's API at that path.
truth() {
  local reply
  reply=$(python3 -c 'import json, sys, github_data; print(json.dumps(github_data.api(sys.argv[1])))' "$1") || return
  jq -er "$2" <<<"$reply"
}
