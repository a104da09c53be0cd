# shellcheck shell=bash
# watchdog.sh GROUP: waits for its tap to end in any way, then records the calls still open and ends the server.
# The tap writes "KEY START EVENT" when a call begins, and "KEY" when it is answered.
# shellcheck source=SCRIPTDIR/common.sh
source /opt/connector-evals/runtime/shell/common.sh
LC_ALL=C
trap '' HUP INT QUIT TERM

open=()
while read -r key call; do
  if [[ $call ]]; then open[key]=$call; else unset 'open[key]'; fi
done

ce_clock
for call in "${open[@]}"; do
  ce_append "{\"ms\":$((ce_now - ${call%% *})),${call#*\{}"
done

kill -TERM -- "-$1" || exit
for _ in {1..50}; do
  sleep 0.02
  kill -0 -- "-$1" || exit
done
kill -KILL -- "-$1"
