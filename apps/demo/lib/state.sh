# shellcheck shell=bash
# For the checks in tasks/tracker.yaml: the tracker's data, as its admin route gives it.

# state_query FILTER
# The filter can use titled(TEXT), which gives the issues whose titles begin with the text.
state_query() {
  local state
  state=$(curl --silent --show-error --fail --header @- https://api.demo.test/admin/state \
    <<<"Authorization: Bearer $DEMO_ADMIN_TOKEN") || return
  jq -er 'def titled($text): .issues[] | select(.title | startswith($text));'"$1" <<<"$state"
}

# truth FILTER
# Applies the filter to the data as it was when the trial began.
truth() {
  state_query ".initial | $1"
}

# only_change FILTER
# Succeeds if the data is now what the filter makes of it as it began. In the filter, $now is the data as it is.
only_change() {
  state_query "def plain: del(.last_number, .issues[].comments[].id);
    .current as \$now | (.initial | $1 | plain) == (\$now | plain)"
}
