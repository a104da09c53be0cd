# A small issue tracker. Each trial starts its own, with random data and tokens, so it needs no account.
hosts: [api.demo.test, mcp.demo.test]
token_prefixes: [demo_pat_, demo_adm_]
commands: [tracker]
install:
  files:
    tracker: build/tracker.cjs
probe: tracker get-workspace
server:
  command: node build/server.cjs
  env:
    # If set, a file that gets a line of JSON for each operation served.
    DEMO_LOG: ${DEMO_LOG:-}
  tokens:
    DEMO_TOKEN: demo_pat_
    DEMO_ADMIN_TOKEN: demo_adm_
verifier_env:
  # Opens /admin/state and /admin/log. No cell gets it.
  DEMO_ADMIN_TOKEN: ${DEMO_ADMIN_TOKEN}
