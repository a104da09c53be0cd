#!/usr/bin/env bash
# Usage: bootstrap.sh DIR
# Puts into DIR what install.sh needs, starting from any Python 3 that has pip.
set -euo pipefail

dir=$1
python3 -m pip install --quiet --no-user --only-binary :all: --target "$dir" uv==0.14.0

# uv does not see through version managers' shims, and can download a Python where this one is too old for py-rattler.
python=$(python3 -c 'import sys; print(sys.executable if sys.version_info >= (3, 10) else "3.12")')
"$dir/bin/uv" venv --quiet --no-project --python "$python" "$dir/rattler"
"$dir/bin/uv" pip install --quiet --python "$dir/rattler" --only-binary :all: py-rattler==0.30.0
