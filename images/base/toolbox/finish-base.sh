#!/usr/bin/env bash
# Usage: finish-base.sh PREFIX
# The last step in installing the base layer.
set -euo pipefail

prefix=$1
modules=$prefix/lib/node_modules
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# launcher PATH COMMAND...
# sh would drop variables with names such as a.b, and bash without -p would run an image's BASH_ENV.
launcher() {
  rm -f "$1"
  printf '#!/bin/bash -p\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$1"
  chmod 755 "$1"
}

# quicken COMMAND SCRIPT
# Finding and compiling a client's modules would be most of a trial's time. So they are joined into one file, beside
# the script so that relative paths hold, and a first run, which only prints the usage, leaves its compiled code.
quicken() {
  local bundle=${2%.js}.cjs
  esbuild "$2" --outfile="$bundle" --bundle --platform=node --keep-names --minify-whitespace --legal-comments=none \
    --external:@napi-rs/keyring --supported:dynamic-import=false --log-level=error \
    --define:import.meta.url=__url --banner:js='const __url = require("node:url").pathToFileURL(__filename).href;'
  launcher "$prefix/bin/$1" "$prefix/libexec/quick-node" "$prefix/libexec/run-compiled.cjs" "$bundle"
  env -i HOME="$scratch" "$prefix/bin/$1" >"$scratch/usage" 2>&1 || true
  grep -qi usage "$scratch/usage" || { cat "$scratch/usage" && return 1; }
}

# The installer left out these large libraries, which only model judges use. An import compiles the part that they load.
LITELLM_LOCAL_MODEL_COST_MAP=True PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX='' \
  "$prefix/bin/python" -c 'import litellm, openai.resources' &
compiling=$!

# The layer is read-only, so `npm install --global` goes where it would in any container.
mkdir -p "$prefix/etc" "$prefix/libexec"
echo prefix=/usr/local >"$prefix/etc/npmrc"

# conda-forge's Node lacks the start-up snapshot of Node's own builds, and takes twice as long to start without one.
# Only programs that we know get it, since a worker thread refuses to inherit its flag.
touch "$scratch/empty.js"
env -i "$prefix/bin/node" --snapshot-blob="$prefix/libexec/node.snapshot" --build-snapshot "$scratch/empty.js"
launcher "$prefix/libexec/quick-node" "$prefix/bin/node" --snapshot-blob="$prefix/libexec/node.snapshot"
cp "$(dirname "$0")/run-compiled.cjs" "$prefix/libexec/"

# mcpc gives its bridge 5 s to start, which a busy machine misses. Those errors would all fall on one arm.
# It starts the bridge by its script, and would pass the quick command by.
sed -i -e 's/waitForFile(socketPath, { timeoutMs: 5000 })/waitForFile(socketPath, { timeoutMs: 60000, interval: 20 })/' \
  -e "s|spawn('node', \[bridgeExecutable, ...args\]|spawn(join(dirname(process.execPath), 'mcpc-bridge'), args|" \
  "$modules/@apify/mcpc/dist/lib/bridge-manager.js"

node "$(dirname "$0")/patch-mcp-remote.mjs" "$modules/mcp-remote/dist"
quicken mcp-remote "$modules/mcp-remote/dist/proxy.js"
quicken mcpc "$modules/@apify/mcpc/dist/cli/index.js"
quicken mcpc-bridge "$modules/@apify/mcpc/dist/bridge/index.js"
rm -r "$prefix/bin/esbuild" "$modules/esbuild"
wait "$compiling"
