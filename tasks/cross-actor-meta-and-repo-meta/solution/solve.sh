#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/apify/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/apify/connector.sh"
# shellcheck source=apps/github/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/github/connector.sh"

actor=$(apify_actor_id apify/cheerio-scraper)
github_repo apify/apify-cli | jq --arg actor "$actor" '{actor_id: $actor, repo_id: .id}' >/app/answer.json
