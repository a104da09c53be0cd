#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/apify/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/apify/connector.sh"

run=$(apify_run apify/rag-web-browser "$(jq -c '{query: .url, maxResults: 1}' /app/task.json)")
apify_items "$(jq -r .dataset <<<"$run")" |
  jq --argjson run "$run" '{run_id: $run.run, loaded_at: .[0].crawl.loadedAt}' >/app/answer.json
