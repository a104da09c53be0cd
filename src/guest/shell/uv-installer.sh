# shellcheck shell=bash disable=SC2154
# The verifier's curl and wget. It answers a request for uv's installer, which would only
# download what the toolbox holds. Any other request goes to the real program.
# shellcheck source=SCRIPTDIR/common.sh
source /opt/connector-evals/runtime/shell/common.sh

ce_installer() {
  cat <<SCRIPT
#!/bin/sh
set -e
folder=\${UV_INSTALL_DIR:-\$HOME/.local/bin}
mkdir -p "\$folder"
ln -sf $ce_trial/shims/uvx $ce_toolbox/base/bin/uv "\$folder"
echo "export PATH='\$folder':\"\\\$PATH\"" >"\$folder/env"
SCRIPT
}

ce_asked='' ce_output=- ce_previous=''
for ce_word; do
  [[ $ce_word =~ ^https://astral\.sh/uv/([0-9.]+/)?install\.sh$ ]] && ce_asked=yes
  case $ce_name:$ce_previous in
    curl:--output | curl:-o | curl:-[!-]*o | wget:-O | wget:-[!-]*O) ce_output=$ce_word ;;
  esac
  ce_previous=$ce_word
done

if [[ ! $ce_asked || ! -x $ce_toolbox/base/bin/uvx ]]; then
  ce_require "$ce_name"
  exec "$ce_found" "$@"
elif [[ $ce_output == - ]]; then
  ce_installer
else
  ce_installer >"$ce_output"
fi
