#!/usr/bin/env bash
# Usage: image.sh base|others|commands|beside
# The steps of the Dockerfile. `beside` installs every layer in a task's own image, and leaves its programs alone.
set -euo pipefail
shopt -s nullglob

installer=$(dirname "$0")
root=$(dirname "$installer")

# Downloads stay out of the image.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export UV_CACHE_DIR=$scratch/uv RATTLER_CACHE_DIR=$scratch/conda npm_config_cache=$scratch/npm
export PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore

install_layer() {
  bash "$installer/install.sh" "$root/bootstrap" "$root/layers/$1" "$root/toolbox/$1"
}

install_base_layer() {
  if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends python3-pip
    rm -rf /var/lib/apt/lists/*
  fi
  bash "$installer/bootstrap.sh" "$root/bootstrap"
  install_layer base
}

install_base() {
  install_base_layer
  # The image's own Node is first on PATH, and the layers are built for the toolbox's.
  ln -sf "$root"/toolbox/base/bin/{node,npm,npx} /usr/local/bin/
}

# PATH cannot name layers that the Dockerfile does not know, so their commands are linked into one folder.
install_others() {
  mkdir -p "$root/toolbox/bin"
  for definition in "$root"/layers/*; do
    local name=${definition##*/}
    [ "$name" != base ] || continue
    install_layer "$name"
    for command in "$root/toolbox/$name"/bin/*; do ln -sf "$command" "$root/toolbox/bin/"; done
  done
}

install_beside() {
  install_base_layer
  install_others
}

install_commands() {
  for script in "$root"/commands/*.sh; do install -m 755 "$script" "/usr/local/bin/$(basename "$script" .sh)"; done
  rm -r "$root/commands" "$root/wrappers/Dockerfile"
  # Debian's login shells, which some harnesses use, would reset PATH.
  printf 'export PATH=%q\n' "$PATH" >/etc/profile.d/connector-evals.sh
}

"install_$1"
