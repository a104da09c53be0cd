#!/usr/bin/env bash
# Usage: finish-base.sh PREFIX
# The last step in installing the base layer.
set -euo pipefail

prefix=$1

# The layer is read-only, so `npm install --global` goes where it would in any container.
mkdir -p "$prefix/etc"
echo prefix=/usr/local >"$prefix/etc/npmrc"

# mcpc gives its bridge 5 s to start, which a busy machine misses. Those errors would all fall on one arm.
sed -i 's/waitForFile(socketPath, { timeoutMs: 5000 })/waitForFile(socketPath, { timeoutMs: 60000, interval: 20 })/' \
  "$prefix/lib/node_modules/@apify/mcpc/dist/lib/bridge-manager.js"

# conda-forge's Node lacks the start-up snapshot of Node's own builds, and takes twice as long to start without one.
# Only programs that we know get it, since a worker thread refuses to inherit its flag.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
touch "$scratch/empty.js"
env -i "$prefix/bin/node" --snapshot-blob="$prefix/node.snapshot" --build-snapshot "$scratch/empty.js"

# Starting these two is much of a trial's time, and V8's compiled code saves a part of it. The variable is theirs
# alone: any other program would compile for a cache that it cannot write to.
for name in mcp-remote mcpc; do
  script=$(readlink -f "$prefix/bin/$name")
  rm "$prefix/bin/$name"
  printf '#!/bin/sh\nNODE_COMPILE_CACHE=%q exec %q %q %q "$@"\n' "$prefix/compile-cache" "$prefix/bin/node" \
    "--snapshot-blob=$prefix/node.snapshot" "$script" >"$prefix/bin/$name"
  chmod 755 "$prefix/bin/$name"
done

# With no arguments, each loads its modules, prints its usage and exits.
for name in mcp-remote mcpc mcpc-bridge; do
  HOME=$scratch NODE_COMPILE_CACHE=$prefix/compile-cache "$prefix/bin/$name" >/dev/null 2>&1 || true
done
