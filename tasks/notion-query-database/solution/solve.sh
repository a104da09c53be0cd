#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/notion/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/notion/connector.sh"

database=$(notion_blocks "$(jq -r .page_id /app/task.json)" | jq -er '.[] | select(.child_database).id')
data_source=$(notion_database "$database" | jq -er '.data_sources[0].id')
notion_rows "$data_source" '{"filter": {"property": "Stage", "select": {"equals": "Overdue"}}}' |
  jq -er 'max_by(.properties.Amount.number).properties.Name.title[0].plain_text' >/app/answer.txt
