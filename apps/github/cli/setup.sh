#!/usr/bin/env bash
set -euo pipefail

# `gh auth login` refuses a classic token without the scopes repo and read:org, which reading does not need. So this
# writes the files that a login would. The version keeps gh from migrating them, which would call the API.
umask 077
mkdir -p ~/.config/gh
echo 'version: "1"' >~/.config/gh/config.yml
jq -n '{"github.com": {oauth_token: env.GITHUB_TOKEN, git_protocol: "https"}}' >~/.config/gh/hosts.yml
