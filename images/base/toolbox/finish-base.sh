#!/usr/bin/env bash
# Usage: finish-base.sh PREFIX
# The last step in installing the base layer.
set -euo pipefail

prefix=$1

# The layer is read-only, so `npm install --global` goes where it would in any container.
mkdir -p "$prefix/etc"
echo prefix=/usr/local >"$prefix/etc/npmrc"

# Starting these two is much of a trial's time, and V8's compiled code saves a part of it. The variable is theirs
# alone: any other program would compile for a cache that it cannot write to.
for name in mcp-remote mcpc; do
  script=$(readlink -f "$prefix/bin/$name")
  rm "$prefix/bin/$name"
  printf '#!/bin/sh\nNODE_COMPILE_CACHE=%q exec %q %q "$@"\n' "$prefix/compile-cache" "$prefix/bin/node" "$script" \
    >"$prefix/bin/$name"
  chmod 755 "$prefix/bin/$name"
done

# With no arguments, each loads its modules, prints its usage and exits.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
for name in mcp-remote mcpc mcpc-bridge; do
  HOME=$home NODE_COMPILE_CACHE=$prefix/compile-cache "$prefix/bin/$name" >/dev/null 2>&1 || true
done
