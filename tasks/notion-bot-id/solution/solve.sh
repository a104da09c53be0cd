#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/notion/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/notion/connector.sh"

notion_me | jq -er .id >/app/answer.txt
