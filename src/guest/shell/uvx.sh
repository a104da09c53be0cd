# shellcheck shell=bash disable=SC2154
# The verifier's uvx. Reward Kit at the toolbox's version, ce_rewardkit, runs from the toolbox.
# shellcheck source=SCRIPTDIR/common.sh
source /opt/connector-evals/runtime/shell/common.sh

ce_words=("$@") ce_pinned='' ce_more=''
while [[ ${1-} == -* ]]; do
  [[ $1 == --*=* ]] && set -- "${1%%=*}" "${1#*=}" "${@:2}"
  case $1:${2-} in
    --from:harbor[-_]rewardkit=="$ce_rewardkit" | --from:harbor[-_]rewardkit@"$ce_rewardkit" | \
      --with:harbor[-_]rewardkit=="$ce_rewardkit")
      ce_pinned=yes
      shift
      ;;
    --from:harbor[-_]rewardkit\[*\]=="$ce_rewardkit")
      ce_pinned=yes ce_more=yes
      shift
      ;;
    --with:* | -w:*)
      ce_more=yes
      shift
      ;;
    --python:* | -p:*) shift ;;
    --quiet:* | -q:* | --no-cache:* | --no-progress:* | --offline:* | --isolated:*) ;;
    *) break ;;
  esac
  shift
done

if [[ $ce_pinned && ${1-} == rewardkit ]]; then
  [[ ! $ce_more && -x $ce_toolbox/base/bin/rewardkit ]] && exec "$ce_runtime/bin/rewardkit" "${@:2}"
  # uv has to fetch packages, and our launcher still says whose fault a raising check is.
  ce_words=("${ce_words[@]:0:${#ce_words[@]}-$#}" python "$ce_runtime/python/rewardkit_launcher.py" "${@:2}")
fi
ce_require uvx
exec "$ce_found" "${ce_words[@]}"
