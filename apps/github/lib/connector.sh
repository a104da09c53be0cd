# shellcheck shell=bash
# What solutions do on GitHub, through this arm's connector. Each function takes OWNER/REPO first.

github_kind=$(jq -r .github <<<"$CONNECTOR_EVALS_CONNECTORS_JSON")

# github_result TOOL OWNER/REPO FILTER [VALUE...]
# Prints the tool's whole result. The jq filter makes the other arguments from the array of values.
github_result() {
  local input
  input=$(jq -n --arg name "$2" '($name | split("/") | {owner: .[0], repo: .[1]}) + ($ARGS.positional | '"$3)" \
    --args "${@:4}")
  case $github_kind in
    mcp) mcp-call github "$1" "$input" --json ;;
    mcpc) mcpc --json @github tools-call "$1" "$input" ;;
  esac | jq -nr 'input | if .isError then halt_error(1) else . end'
}

# As github_result, but it prints the result's first text.
github_tool() { github_result "$@" | jq -nr 'input.content[0].text'; }

# github_read OWNER/REPO PATH TOOL FILTER [VALUE...]
# For what the REST API, at PATH under the repository, and the tool give in the same shape.
github_read() {
  if [[ $github_kind == cli ]]; then gh api "repos/$1/$2"; else github_tool "$3" "$1" "${@:4}"; fi
}

github_commit() { github_read "$1" "commits/$2" get_commit '{sha: .[0]}' "$2"; }
github_history() { github_read "$1" "commits?sha=$2&path=$3" list_commits '{sha: .[0], path: .[1]}' "$2" "$3"; }
github_release() { github_read "$1" "releases/tags/$2" get_release_by_tag '{tag: .[0]}' "$2"; }
github_latest_release() { github_read "$1" releases/latest get_latest_release '{}'; }
github_pull() { github_read "$1" "pulls/$2" pull_request_read "{method: \"get\", pullNumber: $2}"; }
github_issue() { github_read "$1" "issues/$2" issue_read "{method: \"get\", issue_number: $2}"; }
github_comments() { github_read "$1" "issues/$2/comments" issue_read "{method: \"get_comments\", issue_number: $2}"; }

# github_repo OWNER/REPO
github_repo() {
  if [[ $github_kind == cli ]]; then
    gh api "repos/$1"
  else
    github_tool search_repositories "$1" '{query: "repo:\(.[0])"}' "$1" | jq '.items[0]'
  fi
}

# github_blob_sha OWNER/REPO TAG PATH
github_blob_sha() {
  if [[ $github_kind == cli ]]; then
    gh api "repos/$1/contents/$3?ref=$2" --jq .sha
  else
    github_tool get_file_contents "$1" '{ref: "refs/tags/\(.[0])", path: .[1]}' "$2" "$3" | grep -oE '[0-9a-f]{40}'
  fi
}

# github_file OWNER/REPO TAG PATH
github_file() {
  if [[ $github_kind == cli ]]; then
    gh api "repos/$1/contents/$3?ref=$2" --jq .content | base64 -d
  else
    github_result get_file_contents "$1" '{ref: "refs/tags/\(.[0])", path: .[1]}' "$2" "$3" |
      jq -er '.content[].resource.text // empty'
  fi
}

# github_open_issue OWNER/REPO TITLE BODY
github_open_issue() {
  if [[ $github_kind == cli ]]; then
    gh api "repos/$1/issues" -f "title=$2" -f "body=$3"
  else
    github_tool issue_write "$1" '{method: "create", title: .[0], body: .[1]}' "$2" "$3"
  fi
}

# github_add_comment OWNER/REPO NUMBER BODY
github_add_comment() {
  if [[ $github_kind == cli ]]; then
    gh api "repos/$1/issues/$2/comments" -f "body=$3"
  else
    github_tool add_issue_comment "$1" "{issue_number: $2, body: .[0]}" "$3"
  fi
}

# github_close_issue OWNER/REPO NUMBER REASON
github_close_issue() {
  if [[ $github_kind == cli ]]; then
    gh api -X PATCH "repos/$1/issues/$2" -f state=closed -f "state_reason=$3"
  else
    github_tool issue_write "$1" "{method: \"update\", issue_number: $2, state: \"closed\", state_reason: .[0]}" "$3"
  fi
}
