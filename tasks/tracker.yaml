# Thirteen more tasks for the demo's tracker, in the short form. configs/demo-full.yaml runs them with tasks/demo-*.
# The tracker's data is random in each trial, so a command reads the right answer from it.
apps: [demo]
timeout_sec: 300
tasks:
  # Look-ups
  workspace:
    ask: What is the id of the issue tracker's workspace?
    expect:
      command: source "$CONNECTOR_EVALS_LIB/demo/state.sh"; truth .workspace.id
    solve:
      cli: tracker get-workspace | jq -r .id
      mcp: { tool: get_workspace, pick: .id }

  count:
    ask: How many issues in the issue tracker, open or closed, have the label `regression`?
    expect:
      command: source "$CONNECTOR_EVALS_LIB/demo/state.sh"; truth '[.issues[].labels[] | select(. == "regression")] | length'
    solve:
      cli: tracker search-issues --label regression | jq .total
      mcp: { tool: search_issues, input: { label: regression }, pick: .total }

  similar:
    ask: Which issues in the issue tracker have a title that starts with "CSV upload times out"? Give their keys.
    expect:
      command: source "$CONNECTOR_EVALS_LIB/demo/state.sh"; truth 'titled("CSV upload times out").key'
    solve:
      cli: tracker search-issues --query "CSV upload times out" | jq -r '.issues[].key'
      mcp: { tool: search_issues, input: { query: CSV upload times out }, pick: ".issues[].key" }

  thread:
    env:
      DEMO_TOKEN: ${DEMO_TOKEN}
    setup: |
      source "$CONNECTOR_EVALS_LIB/demo/api.sh"
      key=$(api /issues --json '{"title": "Exports lose their last row", "component": "exports"}' | jq -r .key)
      for result in $(shuf -e worked failed "was-withdrawn"); do
        patch=patch_$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')
        api "/issues/$key/comments" --json "{\"body\": \"The fix $patch ${result/-/ }.\"}" >/dev/null
        if [ "$result" = worked ]; then fix=$patch; fi
      done
      jq -nc --arg key "$key" --arg fix "$fix" '$ARGS.named'
    ask: In the issue tracker, the comments on {{key}} tell of several fixes. Which one worked?
    expect: "{{fix}}"
    solve:
      cli: tracker get-issue --key {{key}} | grep -oP 'patch_\w+(?= worked)'
      mcp:
        tool: get_issue
        input: { key: "{{key}}" }
        pick: .comments[].body | capture("(?<fix>\\w+) worked").fix

  # Chains
  build:
    ask: In which build was the issue "Invoice totals are rounded down" seen, according to the issue tracker? Give its number.
    expect:
      command: source "$CONNECTOR_EVALS_LIB/demo/state.sh"; truth 'titled("Invoice totals").body | scan("[0-9]+")'
    solve:
      cli: |
        key=$(tracker search-issues --query "Invoice totals" | jq -r '.issues[0].key')
        tracker get-issue --key "$key" | jq -r '.body | scan("[0-9]+")'
      mcp:
        - { tool: search_issues, input: { query: Invoice totals }, pick: ".issues[0].key", as: key }
        - { tool: get_issue, input: { key: "{{key}}" }, pick: '.body | scan("[0-9]+")' }

  on-call:
    ask: In the issue tracker, what is the on-call channel of the team that owns the component `mailer`? Include its `#`.
    expect:
      command: |
        source "$CONNECTOR_EVALS_LIB/demo/state.sh"
        truth '(.components[] | select(.name == "mailer").team_id) as $id | .teams[] | select(.id == $id).on_call_channel'
    solve:
      cli: |
        team=$(tracker list-components | jq -r '.components[] | select(.name == "mailer").team_id')
        tracker get-team --id "$team" | jq -r .on_call_channel
      mcp:
        - { tool: list_components, pick: '.components[] | select(.name == "mailer").team_id', as: team }
        - { tool: get_team, input: { id: "{{team}}" }, pick: .on_call_channel }

  last-regression:
    ask: Of the open issues in the issue tracker that have the label `regression`, which has the highest number? Give its key.
    expect:
      command: |
        source "$CONNECTOR_EVALS_LIB/demo/state.sh"
        truth '[.issues[] | select(.status == "open" and any(.labels[]; . == "regression")).key] | max'
    solve:
      cli: tracker search-issues --label regression --status open --page 2 | jq -r '.issues[-1].key'
      mcp: { tool: search_issues, input: { label: regression, status: open, page: 2 }, pick: ".issues[-1].key" }

  # A solution with a loop is shell, where `call` goes through the arm's own connector.
  team-components:
    ask: Which components does the team named Payments own in the issue tracker?
    expect:
      command: |
        source "$CONNECTOR_EVALS_LIB/demo/state.sh"
        truth '(.teams[] | select(.name == "Payments").id) as $id | .components[] | select(.team_id == $id).name'
    solve: |
      source "$CONNECTOR_EVALS_LIB/demo/call.sh"
      components=$(call demo list_components)
      for team in $(jq -r '[.components[].team_id] | unique[]' <<<"$components"); do
        if [ "$(call demo get_team "id=$team" | jq -r .name)" = Payments ]; then
          jq -r --arg team "$team" '.components[] | select(.team_id == $team).name' <<<"$components"
        fi
      done

  latest-build:
    ask: >-
      Each issue in the issue tracker whose title starts with "Login form times out" was seen in some build.
      What is the highest of those builds' numbers?
    expect:
      command: |
        source "$CONNECTOR_EVALS_LIB/demo/state.sh"
        truth '[titled("Login form times out").body | scan("[0-9]+") | tonumber] | max'
    solve: |
      source "$CONNECTOR_EVALS_LIB/demo/call.sh"
      for key in $(call demo search_issues "query=Login form times out" | jq -r '.issues[].key'); do
        call demo get_issue "key=$key"
      done | jq -s 'map(.body | scan("[0-9]+") | tonumber) | max'

  # Writes
  create:
    ask: >-
      In the issue tracker, open an issue titled "Refunds ignore the currency", in the component `billing` and with high
      priority. Change nothing else.
    check: |
      source "$CONNECTOR_EVALS_LIB/demo/state.sh"
      only_change '.issues += [$now.issues[-1]
        + {title: "Refunds ignore the currency", component: "billing", priority: "high", status: "open"}]'
    solve:
      cli: tracker create-issue --title "Refunds ignore the currency" --component billing --priority high
      mcp: { tool: create_issue, input: { title: Refunds ignore the currency, component: billing, priority: high } }

  label:
    ask: >-
      In the issue tracker, put the label `regression` on the issue titled "Invoice totals are rounded down", and close
      it. Change nothing else.
    check: |
      source "$CONNECTOR_EVALS_LIB/demo/state.sh"
      only_change 'titled("Invoice totals") |= (.labels += ["regression"] | .status = "closed")'
    solve:
      cli: |
        key=$(tracker search-issues --query "Invoice totals" | jq -r '.issues[0].key')
        tracker add-label --key "$key" --label regression
        tracker update-issue --key "$key" --status closed
      mcp:
        - { tool: search_issues, input: { query: Invoice totals }, pick: ".issues[0].key", as: key }
        - { tool: add_label, input: { key: "{{key}}", label: regression } }
        - { tool: update_issue, input: { key: "{{key}}", status: closed } }

  delete:
    ask: Two issues in the issue tracker are titled "Webhook retries never stop". Delete the closed one. Change nothing else.
    check: |
      source "$CONNECTOR_EVALS_LIB/demo/state.sh"
      only_change 'del(titled("Webhook retries") | select(.status == "closed"))'
    solve:
      cli: |
        key=$(tracker search-issues --query "Webhook retries" --status closed | jq -r '.issues[0].key')
        tracker delete-issue --key "$key"
      mcp:
        - { tool: search_issues, input: { query: Webhook retries, status: closed }, pick: ".issues[0].key", as: key }
        - { tool: delete_issue, input: { key: "{{key}}" } }

  comment-each:
    ask: >-
      In the issue tracker, add one comment whose whole text is `Please retest` to each issue, open or closed, whose
      title starts with "Dashboard renders twice". Change nothing else.
    check: |
      source "$CONNECTOR_EVALS_LIB/demo/state.sh"
      only_change 'titled("Dashboard renders twice").comments += [{body: "Please retest"}]'
    solve: |
      source "$CONNECTOR_EVALS_LIB/demo/call.sh"
      for key in $(call demo search_issues "query=Dashboard renders twice" | jq -r '.issues[].key'); do
        call demo add_comment "key=$key" "body=Please retest"
      done
