#!/usr/bin/env bash
# Usage: finish-base.sh PREFIX
# The last step in installing the base layer.
set -euo pipefail

prefix=$1

# The layer is read-only, so `npm install --global` goes where it would in any container.
mkdir -p "$prefix/etc"
echo prefix=/usr/local >"$prefix/etc/npmrc"
