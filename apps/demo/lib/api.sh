# shellcheck shell=bash

# api PATH [CURL_ARGUMENT...]
# One request to the tracker's API, for a task's setup.sh and cleanup.sh, which are the same in every arm.
api() {
  # The header comes from standard input to keep the token out of the argument list.
  curl --silent --show-error --fail-with-body --header @- "https://api.demo.test$1" "${@:2}" \
    <<<"Authorization: Bearer $DEMO_TOKEN"
}
