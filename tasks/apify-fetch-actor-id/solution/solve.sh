#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/apify/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/apify/connector.sh"

apify_actor_id apify/web-scraper >/app/actor_id.txt
