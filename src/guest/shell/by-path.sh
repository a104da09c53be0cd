# shellcheck shell=bash disable=SC2154,SC1090
# Runs in place of an app's program at its real path. The stub there sets ce_original, and sources this file.
ce_shim=/opt/connector-evals/trial/by-path/${ce_original##*/}
[[ -e $ce_shim ]] && source "$ce_shim"
exec -a "$0" "$ce_original" "$@"
