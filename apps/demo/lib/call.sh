# shellcheck shell=bash

# call APP TOOL [NAME=VALUE...]
# Calls one operation of demo or demo-wiki through this arm's connector, and prints its JSON. If the app refuses, it
# fails, with the reason in its output.
call() {
  local app=$1 tool=$2 server=demo program=tracker kind input
  shift 2
  if [[ $app == demo-wiki ]]; then server=wiki program=wiki; fi
  kind=$(jq -r --arg app "$app" '.[$app]' <<<"$CONNECTOR_EVALS_CONNECTORS_JSON")
  input=$(jq -cn '$ARGS.positional | map(capture("(?<key>[^=]+)=(?<value>.*)"; "p")) | from_entries
    | if .page then .page |= tonumber end' --args "$@")

  case $kind in
    mcp) mcp-call "$server" "$tool" "$input" ;;
    cli) "$program" "${tool//_/-}" "${@/#/--}" ;;
    mcpc)
      # mcpc exits with 0 when a call fails, so the result has to tell.
      mcpc --json "@$server" tools-call "$tool" "$input" |
        jq -nr 'input | if .isError or (.content | not) then halt_error(1) else .content[0].text end'
      ;;
    *)
      echo "This arm has no connector for $app." >&2
      return 1
      ;;
  esac
}

# find_issue TITLE [NAME=VALUE...]
# Prints the first issue that the search finds, and fails if there is none.
find_issue() {
  call demo search_issues "query=$1" "${@:2}" | jq -ce '.issues[0]'
}
