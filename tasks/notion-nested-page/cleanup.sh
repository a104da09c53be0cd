#!/usr/bin/env bash
set -euo pipefail

python3 -c 'import notion_data; notion_data.trash_pages()'
