# shellcheck shell=bash
# What solutions do in Apify, through this arm's connector. Each function prints the same shape in every arm.

apify_kind=$(jq -r .apify <<<"$CONNECTOR_EVALS_CONNECTORS_JSON")

# apify_tool TOOL JSON: prints the structured result. An Actor's id is there, and not in the text.
apify_tool() {
  case $apify_kind in
    mcp) mcp-call apify "$1" "$2" --json ;;
    mcpc) mcpc --json @apify tools-call "$1" "$2" ;;
  esac | jq -n 'input | if .isError then halt_error(1) else .structuredContent end'
}

# apify_actor_id NAME
apify_actor_id() {
  if [[ $apify_kind == cli ]]; then
    apify actors info "$1" --json | jq -er .id
  else
    apify_tool fetch-actor-details "$(jq -n --arg actor "$1" '{$actor}')" | jq -er .actorInfo.id
  fi
}

# apify_run ACTOR INPUT: runs the Actor to its end, and prints {run, dataset}.
apify_run() {
  if [[ $apify_kind == cli ]]; then
    apify actors call "$1" --input "$2" --json | jq '{run: .run.id, dataset: .storage.defaultDatasetId}'
    return
  fi
  local run
  run=$(apify_tool call-actor "$(jq -n --arg actor "$1" --argjson input "$2" '$ARGS.named')")
  while [[ $(jq -r .status <<<"$run") =~ ^(READY|RUNNING)$ ]]; do
    run=$(apify_tool get-actor-run "$(jq '{runId, waitSecs: 30}' <<<"$run")")
  done
  jq '{run: .runId, dataset: .storages.datasets.default.id}' <<<"$run"
}

# apify_items DATASET_ID
apify_items() {
  if [[ $apify_kind == cli ]]; then
    apify datasets get-items "$1"
  else
    apify_tool get-dataset-items "$(jq -n --arg datasetId "$1" '{$datasetId, limit: 1000}')" | jq .items
  fi
}

# apify_record STORE_ID KEY
apify_record() {
  if [[ $apify_kind == cli ]]; then
    apify key-value-stores get-value "$1" "$2"
  else
    apify_tool get-key-value-store-record "$(jq -n --arg keyValueStoreId "$1" --arg recordKey "$2" '$ARGS.named')" |
      jq .value
  fi
}
