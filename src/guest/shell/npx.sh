#!/bin/bash
# shellcheck shell=bash
# Only npx knows which program a package holds. It hands that command to a shell, so this file is made that shell.
# shellcheck source=SCRIPTDIR/common.sh
source /opt/connector-evals/runtime/shell/common.sh

if [[ ${0##*/} == npx ]]; then
  ce_require npx
  npm_config_script_shell=${npm_config_script_shell:-$ce_runtime/shell/npx.sh} exec "$ce_found" "$@"
fi
# The arguments are -c and the command, whose first word may be in quotes.
unset npm_config_script_shell
ce_program=${2%% *}
[[ -f $ce_trial/by-path/${ce_program//[\"\']/} ]] && exec /bin/sh -c "$ce_trial/by-path/$2"
exec /bin/sh "$@"
