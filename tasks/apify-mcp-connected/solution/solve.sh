#!/usr/bin/env bash
set -euo pipefail

mcp-call apify --list >/app/tools.txt
