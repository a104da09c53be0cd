#!/usr/bin/env bash
# Every contender's solution: one MCP call, by a client that adds next to nothing of its own.
set -euo pipefail

coproc server { exec "${1:-/usr/local/bin/demo-mcp-proxy}"; }
send() { echo "{\"jsonrpc\":\"2.0\",$1}" >&"${server[1]}"; }

send '"id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}'
read -r reply <&"${server[0]}"
send '"method":"notifications/initialized"'
send '"id":2,"method":"tools/call","params":{"name":"get_workspace","arguments":{}}'
read -r reply <&"${server[0]}"
[[ $reply =~ ws_[0-9a-z]+ ]]
echo "${BASH_REMATCH[0]}" >answer.txt
# shellcheck disable=SC2154
kill "$server_PID"
