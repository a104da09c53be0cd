#!/usr/bin/env bash
# Usage: install.sh BOOTSTRAP DEFINITION PREFIX
# Installs one layer into PREFIX. DEFINITION is a folder with any of conda.txt, npm.txt, pip.txt, bin/, finish.sh, and
# uncompiled.txt, a pattern for the paths of Python files that are not worth compiling.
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

install_python() {
  if [ -f "$definition/pip.txt" ]; then
    [ -e "$prefix/bin/python" ] || "$uv" venv --quiet --no-project --allow-existing --python "$base/bin/python" "$prefix"
    "$uv" pip install --quiet --python "$prefix/bin/python" --requirements "$definition/pip.txt"
  fi
  if [ -e "$prefix/bin/python" ]; then compile_python; fi
}

# A layer is read-only in use, so whatever is not compiled now is compiled again by every process.
compile_python() {
  local skipped='/(tests?|idlelib|lib2to3|tkinter|turtledemo)/'
  if [ -f "$definition/uncompiled.txt" ]; then skipped+="|$(<"$definition/uncompiled.txt")"; fi
  # Some packages ship files that are not valid Python, such as templates.
  "$prefix/bin/python" -m compileall -qq -j 0 -x "$skipped" "$prefix"/lib/python3.?? || true
}

mkdir -p "$prefix/bin"
if [ -f "$definition/conda.txt" ]; then
  "$bootstrap/rattler/bin/python" -I "$(dirname "$0")/conda.py" "$definition/conda.txt" "$prefix"
fi

pids=()
for step in install_npm install_python; do
  "$step" &
  pids+=($!)
done
status=0
for pid in "${pids[@]}"; do wait "$pid" || status=$?; done
[ "$status" = 0 ] || exit "$status"

if [ -d "$definition/bin" ]; then install -m 755 "$definition"/bin/* "$prefix/bin/"; fi
if [ -f "$definition/finish.sh" ]; then bash "$definition/finish.sh" "$prefix"; fi
