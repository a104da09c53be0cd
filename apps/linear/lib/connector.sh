# shellcheck shell=bash
# What solutions do in Linear, through this arm's connector. Each function prints the same shape in every arm.

linear_kind=$(jq -r .linear <<<"$CONNECTOR_EVALS_CONNECTORS_JSON")

# linear_call TOOL JSON ARGUMENT...: calls the tool with the JSON, or the CLI with the arguments.
linear_call() {
  local text='input | if .isError then halt_error(1) else .content[0].text end'
  case $linear_kind in
    cli) clinear -o json "${@:3}" ;;
    mcp) mcp-call linear "$1" "$2" --json | jq -nr "$text" ;;
    mcpc) mcpc --json @linear tools-call "$1" "$2" | jq -nr "$text" ;;
    *) return 1 ;;
  esac
}

linear_me() { linear_call get_user '{"query": "me"}' me; }
linear_issue() { linear_call get_issue "$(jq -n --arg id "$1" '{$id}')" issue get "$1"; }

# linear_find TEXT PRIORITY: prints the identifiers. The MCP server gives an issue's identifier as its id.
linear_find() {
  linear_call list_issues "$(jq -n --arg query "$1" --argjson priority "$2" '$ARGS.named')" \
    issue list --contains "$1" --priority "$2" | jq -r '(.issues? // .)[] | .identifier // .id'
}

# linear_comments ISSUE
linear_comments() {
  linear_call list_comments "$(jq -n --arg issueId "$1" '{$issueId}')" comment list "$1" | jq '.comments? // .'
}

# linear_add_comment ISSUE BODY
linear_add_comment() {
  linear_call save_comment "$(jq -n --arg issueId "$1" --arg body "$2" '$ARGS.named')" comment add "$1" "$2"
}

# linear_set_state ISSUE STATE
linear_set_state() {
  linear_call save_issue "$(jq -n --arg id "$1" --arg state "$2" '$ARGS.named')" issue state "$1" "$2"
}

# linear_open_issue TEAM TITLE DESCRIPTION PRIORITY
linear_open_issue() {
  linear_call save_issue \
    "$(jq -n --arg team "$1" --arg title "$2" --arg description "$3" --argjson priority "$4" '$ARGS.named')" \
    issue create --team "$1" --title "$2" --description "$3" --priority "$4"
}
