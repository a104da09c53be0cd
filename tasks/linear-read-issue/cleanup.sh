#!/usr/bin/env bash
set -euo pipefail

python3 -c 'import linear_data; linear_data.delete_issues()'
