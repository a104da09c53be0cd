#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/linear/lib/connector.sh
source "$CONNECTOR_EVALS_LIB/linear/connector.sh"

linear_me | jq -er .id >/app/answer.txt
