# shellcheck shell=bash
# node.sh PROGRAM [ARGUMENT...]: becomes one of our Node programs. It is sourced, which saves starting a second shell.
source /opt/connector-evals/runtime/shell/common.sh

# A harness may hand its servers a PATH without the toolbox.
for ce_folder in /usr/local/bin "$ce_toolbox"/*/bin; do
  [[ -d $ce_folder && :$PATH: != *:"$ce_folder":* ]] && PATH+=:$ce_folder
done
export PATH
ce_interpreter node
exec "$ce_found" --no-warnings "$ce_runtime/$1.cjs" "${@:2}"
