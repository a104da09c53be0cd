#!/usr/bin/env bash
set -euo pipefail

mcpc connect "$CONNECTOR_EVALS_MCP_CONFIG:apify" @apify
