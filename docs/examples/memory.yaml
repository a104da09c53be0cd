# Twenty tasks for @modelcontextprotocol/server-memory, on the data that the page "Getting started" seeds.
apps: [memory]
tasks:
  # One look-up
  region:
    ask: In which region does the service Ledger run? Give the region's code.
    expect: eu-north-4
    solve:
      mcp: {tool: open_nodes, input: {names: [Ledger]}, pick: '.entities[0].observations[0] | ltrimstr("Runs in ")'}
  port:
    ask: On which port does the service Courier listen?
    expect: 7312
    solve:
      mcp: {tool: open_nodes, input: {names: [Courier]}, pick: '.entities[0].observations[1] | scan("[0-9]+")'}
  channel:
    ask: What is the chat channel of the team Payments?
    expect: pay-desk-19
    solve:
      mcp: {tool: open_nodes, input: {names: [Payments]}, pick: '.entities[0].observations[0] | ltrimstr("Chat: ")'}
  minutes:
    ask: For how many minutes did the incident INC-204 last?
    expect: 47
    solve:
      mcp: {tool: open_nodes, input: {names: [INC-204]}, pick: '.entities[0].observations[0] | scan("[0-9]+")'}
  owner:
    ask: Which team owns the service Atlas?
    expect: Discovery
    solve:
      mcp: {tool: open_nodes, input: {names: [Atlas]}, pick: '.relations[] | select(.relationType == "owns").from'}

  # Searches and sums
  by-port:
    ask: Which service listens on port 9145?
    expect: Vault
    solve:
      mcp: {tool: search_nodes, input: {query: port 9145}, pick: '.entities[].name'}
  by-cause:
    ask: Which incident was caused by an expired certificate?
    expect: INC-377
    solve:
      mcp: {tool: search_nodes, input: {query: certificate}, pick: '.entities[].name'}
  in-region:
    ask: Which services run in the region us-west-7?
    expect: [Courier, Atlas]
    solve:
      mcp: {tool: search_nodes, input: {query: us-west-7}, pick: '.entities[].name'}
  dependents:
    ask: Which services depend directly on Vault?
    expect: [Ledger, Atlas]
    solve:
      mcp: {tool: open_nodes, input: {names: [Vault]}, pick: '.relations[] | select(.relationType == "depends on").from'}
  downtime:
    ask: How many minutes did all the incidents last together?
    expect: 191
    solve:
      mcp: {tool: search_nodes, input: {query: incident}, pick: '[.entities[].observations[0] | scan("[0-9]+") | tonumber] | add'}
  longest:
    ask: Which incident lasted longest?
    expect: INC-519
    solve:
      mcp: {tool: search_nodes, input: {query: incident}, pick: '.entities | max_by(.observations[0] | scan("[0-9]+") | tonumber).name'}
  unowned:
    ask: Which service has no owner?
    expect: Beacon
    solve:
      mcp: {tool: read_graph, pick: '[.entities[] | select(.entityType == "service").name] - [.relations[] | select(.relationType == "owns").to]'}

  # Chains of calls
  owner-channel:
    ask: What is the chat channel of the team that owns the service Courier?
    expect: find-it-62
    solve:
      mcp:
        - {tool: open_nodes, input: {names: [Courier]}, pick: '.relations[] | select(.relationType == "owns").from', as: team}
        - {tool: open_nodes, input: {names: ["{{team}}"]}, pick: '.entities[0].observations[0] | ltrimstr("Chat: ")'}
  incident-port:
    ask: On which port does the service that INC-204 hit listen?
    expect: 8431
    solve:
      mcp:
        - {tool: open_nodes, input: {names: [INC-204]}, pick: '.relations[0].to', as: service}
        - {tool: open_nodes, input: {names: ["{{service}}"]}, pick: '.entities[0].observations[1] | scan("[0-9]+")'}
  cause-region:
    ask: In which region does the service that a full disk brought down run? Give the region's code.
    expect: ap-south-9
    solve:
      mcp:
        - {tool: search_nodes, input: {query: full disk}, pick: '.relations[0].to', as: service}
        - {tool: open_nodes, input: {names: ["{{service}}"]}, pick: '.entities[0].observations[0] | ltrimstr("Runs in ")'}
  dependency-incident:
    ask: Which incident hit the service that Beacon depends on?
    expect: INC-377
    solve:
      mcp:
        - {tool: open_nodes, input: {names: [Beacon]}, pick: '.relations[0].to', as: service}
        - {tool: open_nodes, input: {names: ["{{service}}"]}, pick: '.relations[] | select(.relationType == "hit").from'}

  # Changes. Each check also counts the records, to see that no other came or went.
  add-note:
    ask: Record that the service Beacon is "Frozen until May", in those words.
    check: jq -se 'length == 20 and any(.name == "Beacon" and .observations[2:] == ["Frozen until May"])' /tmp/memory.jsonl
    solve:
      mcp: {tool: add_observations, input: {observations: [{entityName: Beacon, contents: [Frozen until May]}]}}
  add-team:
    ask: Record a new team, Platform, in the way that the other teams are recorded. Its chat channel is plat-help-8.
    check: jq -se 'length == 21 and any(.name == "Platform" and .entityType == "team" and any(.observations[]; endswith("plat-help-8")))' /tmp/memory.jsonl
    solve:
      mcp: {tool: create_entities, input: {entities: [{name: Platform, entityType: team, observations: ["Chat: plat-help-8"]}]}}
  adopt:
    ask: Record that the team Payments now owns the service Beacon.
    check: jq -se 'length == 21 and any([.from, .relationType, .to] == ["Payments", "owns", "Beacon"])' /tmp/memory.jsonl
    solve:
      mcp: {tool: create_relations, input: {relations: [{from: Payments, relationType: owns, to: Beacon}]}}
  forget:
    ask: Remove the incident that a bad migration caused.
    check: jq -se 'length == 18 and all(.name != "INC-204")' /tmp/memory.jsonl
    solve:
      mcp: {tool: delete_entities, input: {entityNames: [INC-204]}}
