#!/usr/bin/env bash
exec mcp-remote "$DEMO_URL/mcp" --allow-http --no-oauth --transport http-only \
  --header "Authorization: Bearer $DEMO_TOKEN" 2> >(sed -E 's/demo_pat_\w+/[REDACTED]/g' >&2)
