#!/usr/bin/env bash
set -euo pipefail

# The CLI ignores APIFY_TOKEN, and `apify login` takes a token only as an argument and exits with 0 on a bad one. So
# this writes the file that a login would. The probe checks the token, and makes the CLI fill in the account.
umask 077
mkdir -p ~/.apify
jq -n '{token: env.APIFY_TOKEN, secretsBackend: "file"}' >~/.apify/auth.json
