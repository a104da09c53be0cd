# shellcheck shell=bash disable=SC2154
# Tells a shim whether the agent ran the command, or the app's own connector or the harness did.

# Whether the tags $1 say that a tap, a shim or a cell's setup.sh of one of the command's apps started a process.
ce_has_own_tag() {
  local ce_app
  for ce_app in "${ce_apps[@]}"; do
    [[ ,$1, == *,"$ce_app",* || ,$1, == *,"inside:$ce_app",* ]] && return
  done
  return 1
}

# Sets ce_value to the variable $2 as the process $1 got it.
ce_variable_of() {
  local ce_entries=() IFS=$'\n'
  mapfile -d '' ce_entries <"/proc/$1/environ"
  ce_value=
  [[ $'\n'${ce_entries[*]} =~ $'\n'$2=([^$'\n']*) ]] && ce_value=${BASH_REMATCH[1]}
}

# Ancestors count too, since a server may give its children no environment.
ce_run_by_connector() {
  local ce_pid=$PPID ce_stat ce_value
  ce_has_own_tag "${CONNECTOR_EVALS_TAGS-}" && return
  while ((ce_pid > 1)) && read -r ce_stat <"/proc/$ce_pid/stat"; do
    ce_variable_of "$ce_pid" CONNECTOR_EVALS_TAGS
    ce_has_own_tag "$ce_value" && return
    # After the program's name come its state and its parent.
    ce_stat=${ce_stat##*) ? }
    ce_pid=${ce_stat%% *}
  done
  return 1
}

# The harness is also the parent of a model's command, where bash has replaced itself with that command. But the
# harness's launcher sets PS2, which bash removes, so the shim gets it only if no shell came between.
ce_run_by_harness() {
  local ce_parent ce_value
  ce_variable_of $$ PS2 && read -r ce_parent <"/proc/$PPID/comm" && [[ $ce_value == "harness:$ce_parent" ]]
}
