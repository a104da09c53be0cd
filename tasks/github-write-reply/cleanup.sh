#!/usr/bin/env bash
set -euo pipefail

python3 -c 'import github_data; github_data.close_issues()'
