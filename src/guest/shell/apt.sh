# shellcheck shell=bash disable=SC2154
# The verifier's apt-get. A test.sh often installs curl just to fetch uv's installer, which would fail in the local
# sandbox and without a network. So an update waits until a package is needed, and what is there is not installed.
# shellcheck source=SCRIPTDIR/common.sh
source /opt/connector-evals/runtime/shell/common.sh

ce_update_pending=${TMPDIR:-/tmp}/.connector-evals-apt-update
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
  update:) exec touch "$ce_update_pending" ;;
  install: | clean:) exit 0 ;;
esac
ce_require "$ce_name"
if [[ -e $ce_update_pending ]]; then
  "$ce_found" update || exit
  rm -f "$ce_update_pending"
fi
exec "$ce_found" "$@"
