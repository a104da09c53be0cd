#!/usr/bin/env bash
# Usage: patch-mcpc.sh PACKAGE_DIR
# Before 0.3.1, mcpc kills a bridge that has not started within 5 s, and has no option for that. A busy machine misses
# it on every try, and those errors would all fall on one arm. Later versions wait longer, and are left as they are.
set -euo pipefail

mended=0.3.1
version=$(jq -r .version "$1/package.json")
if printf '%s\n' "$mended" "$version" | sort --check=quiet --version-sort; then exit 0; fi

file=$1/dist/lib/bridge-manager.js
short='waitForFile(socketPath, { timeoutMs: 5000 })'
if [ "$(grep -cF "$short" "$file")" != 1 ]; then
  echo "The patch that lengthens mcpc's wait for its bridge does not apply to mcpc $version." >&2
  echo "Set client_versions.mcpc to $mended or later, which needs no patch, or remove that key." >&2
  exit 1
fi
sed -i "s/$short/${short/5000/60000}/" "$file"
