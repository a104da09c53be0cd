#!/usr/bin/env bash
# Usage: install.sh BOOTSTRAP DEFINITION PREFIX
# Installs one layer into PREFIX. DEFINITION is a folder with any of conda.txt, npm.txt, pip.txt, bin/ and finish.sh.
# A layer with no Node or Python of its own uses those of the layer `base` beside it.
set -euo pipefail

bootstrap=$1 definition=$2 prefix=$3
uv=$bootstrap/bin/uv
base=$(dirname "$prefix")/base
export PATH=$prefix/bin:$base/bin:$PATH

install_npm() {
  [ -f "$definition/npm.txt" ] || return 0
  # Install scripts run: many CLIs put their binary in place with one.
  xargs npm install --global --prefix "$prefix" --ignore-scripts=false --no-audit --no-fund --no-update-notifier \
    --loglevel error <"$definition/npm.txt"
}

install_pip() {
  [ -f "$definition/pip.txt" ] || return 0
  [ -e "$prefix/bin/python" ] || "$uv" venv --quiet --no-project --allow-existing --python "$base/bin/python" "$prefix"
  "$uv" pip install --quiet --python "$prefix/bin/python" --compile-bytecode --requirements "$definition/pip.txt"
}

# A layer is read-only in use, so whatever is not compiled now is compiled again by every process.
compile_standard_library() {
  for library in "$prefix"/lib/python3.??/os.py; do
    [ -f "$library" ] || continue
    "$prefix/bin/python" -m compileall -qq -x '/(site-packages|tests?|idlelib|lib2to3|tkinter|turtledemo)/' "${library%/*}"
  done
}

mkdir -p "$prefix/bin"
if [ -f "$definition/conda.txt" ]; then
  "$bootstrap/rattler/bin/python" -I "$(dirname "$0")/conda.py" "$definition/conda.txt" "$prefix"
fi

pids=()
for step in install_npm install_pip compile_standard_library; do
  "$step" &
  pids+=($!)
done
status=0
for pid in "${pids[@]}"; do wait "$pid" || status=$?; done
[ "$status" = 0 ] || exit "$status"

if [ -d "$definition/bin" ]; then install -m 755 "$definition"/bin/* "$prefix/bin/"; fi
if [ -f "$definition/finish.sh" ]; then bash "$definition/finish.sh" "$prefix"; fi
