#!/usr/bin/env bash
set -euo pipefail

# The CLI's own command for this takes the key as an argument.
umask 077
mkdir -p ~/.config/clinear
jq -nr '"[accounts.default]", "token = \(env.LINEAR_API_KEY | tojson)"' >~/.config/clinear/config.toml
