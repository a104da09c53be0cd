# shellcheck shell=bash disable=SC2154
# Stands in front of apt-get for the verifier, since a test.sh often installs curl just to fetch uv's installer.
# An update waits until something needs it, and installing what the sandbox already has does nothing.
# shellcheck source=SCRIPTDIR/common.sh
source /opt/connector-evals/runtime/shell/common.sh

ce_update_owed=${TMPDIR:-/tmp}/.connector-evals-apt-update
ce_action='' ce_needed=''
for ce_word; do
  case $ce_action:$ce_word in
    *:-*) ;;
    :*) ce_action=$ce_word ;;
    install:ca-certificates) ;;
    install:curl | install:wget | install:jq) ce_find "$ce_word" || ce_needed=yes ;;
    *) ce_needed=yes ;;
  esac
done

case $ce_action:$ce_needed in
  update:) exec touch "$ce_update_owed" ;;
  install: | clean:) exit 0 ;;
esac
ce_require "$ce_name"
if [[ -e $ce_update_owed ]]; then
  "$ce_found" update || exit
  rm -f "$ce_update_owed"
fi
exec "$ce_found" "$@"
