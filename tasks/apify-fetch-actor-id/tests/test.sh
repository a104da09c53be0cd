#!/usr/bin/env bash
# The form that most Harbor tasks use. Here it needs no network, and does the same as `rewardkit /tests`.
curl -LsSf https://astral.sh/uv/install.sh | sh
# shellcheck source=/dev/null
source "$HOME/.local/bin/env"
uvx --from harbor-rewardkit==0.1.4 rewardkit /tests
