#!/usr/bin/env bash
set -euo pipefail

call='{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "find_shelf", "arguments": {"part": "GASKET-7"}}}'
curl -fsS --json "$call" http://mcp-server:8000/mcp | jq -r '.result.content[0].text' >/app/answer.txt
