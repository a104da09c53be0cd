#!/usr/bin/env bash
# The benchmark. Where no Docker engine answers, it borrows the one that .ci/run does, if that is there.
set -euo pipefail
cd "$(dirname "$0")/.."

with_docker=${WITH_DOCKER:-../shared/with-docker}
if [ -x "$with_docker" ] && [ "$(id -u)" = 0 ] && ! docker version >/dev/null 2>&1; then
  exec "$with_docker" --online npx tsx bench/main.ts "$@"
fi
exec npx tsx bench/main.ts "$@"
