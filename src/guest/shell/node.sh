# shellcheck shell=bash
# node.sh PROGRAM [ARGUMENT...]: becomes one of our Node programs. It is sourced, which saves starting a second shell.
# shellcheck source=SCRIPTDIR/common.sh
source /opt/connector-evals/runtime/shell/common.sh

# A harness may hand its servers a PATH without the toolbox.
for ce_folder in /usr/local/bin "$ce_toolbox"/*/bin; do
  [[ -d $ce_folder && :$PATH: != *:"$ce_folder":* ]] && PATH+=:$ce_folder
done
export PATH

# These slow Node's start by half, and our programs use no network. The tap gives them back to its server.
for ce_variable in NODE_EXTRA_CA_CERTS NODE_USE_ENV_PROXY; do
  [[ ${!ce_variable-} ]] && export "CONNECTOR_EVALS_HELD_$ce_variable=${!ce_variable}"
  unset "$ce_variable"
done

ce_interpreter libexec/quick-node node
exec "$ce_found" --no-warnings "$ce_runtime/$1.cjs" "${@:2}"
