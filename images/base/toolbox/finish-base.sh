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

# Finding and compiling mcp-remote's modules would be much of a trial's time. So they are joined into one file, beside
# the script so that relative paths hold, and a first run, which only prints the usage, leaves its compiled code.
bundle_mcp_remote() {
  local dist=$modules/mcp-remote/dist
  esbuild "$dist/proxy.js" --outfile="$dist/proxy.cjs" --bundle --platform=node --keep-names --minify-whitespace \
    --legal-comments=none --supported:dynamic-import=false --log-level=error --define:import.meta.url=__url \
    --banner:js='const __url = require("node:url").pathToFileURL(__filename).href;' || return
  launcher "$prefix/bin/mcp-remote" "$prefix/libexec/quick-node" "$prefix/libexec/run-compiled.cjs" "$dist/proxy.cjs"
  env -i HOME="$scratch" "$prefix/bin/mcp-remote" >"$scratch/usage" 2>&1 || true
  grep -qi 'usage:' "$scratch/usage" || { cat "$scratch/usage" && return 1; }
}

bash "$(dirname "$0")/patch-mcpc.sh" "$modules/@apify/mcpc"
node "$(dirname "$0")/patch-mcp-remote.mjs" "$modules/mcp-remote/dist"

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

if ! bundle_mcp_remote; then
  echo "This version of mcp-remote cannot be bundled. Choose another in client_versions, or remove that key." >&2
  exit 1
fi
rm -r "$prefix/bin/esbuild" "$modules/esbuild"
wait "$compiling"
