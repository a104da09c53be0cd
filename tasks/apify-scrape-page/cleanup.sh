#!/usr/bin/env bash
set -euo pipefail

python3 -c 'import apify_data; apify_data.delete_runs()'
