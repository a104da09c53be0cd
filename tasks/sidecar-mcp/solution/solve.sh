#!/usr/bin/env bash
set -euo pipefail

mcpc connect http://mcp-server:8000/mcp @warehouse >/dev/null
mcpc --json @warehouse tools-call find_shelf part:=GASKET-7 | jq -r '.content[0].text' >/app/answer.txt
