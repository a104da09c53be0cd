#!/usr/bin/env bash
# mcpc gives its bridge five seconds to start, which a busy machine can miss.
for _ in 1 2 3 4; do
  mcpc connect "$CONNECTOR_EVALS_MCP_CONFIG:wiki" @wiki && exit 0
done
exit 1
