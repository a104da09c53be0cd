#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=apps/demo/lib/api.sh
source "$CONNECTOR_EVALS_LIB/demo/api.sh"

# In an app that trials share, the trial's id would keep this issue apart from the others'.
request=req_$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')
issue=$(jq -n --arg request "$request" '{
  title: "Incident \(env.CONNECTOR_EVALS_TRIAL_ID)",
  component: "gateway",
  body: "The first request to fail was \($request)."
}')
api /issues --json "$issue"
