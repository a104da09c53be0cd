# A small wiki. Each trial starts its own, with random data and tokens, so it needs no account.
hosts: [api.wiki.test, mcp.wiki.test]
token_prefixes: [wiki_pat_, wiki_adm_]
commands: [wiki]
install:
  files:
    wiki: build/wiki.cjs
probe: wiki get-space
server:
  command: node build/server.cjs
  env:
    # If set, a file that gets a line of JSON for each operation served.
    WIKI_LOG: ${WIKI_LOG:-}
  tokens:
    WIKI_TOKEN: wiki_pat_
    WIKI_ADMIN_TOKEN: wiki_adm_
verifier_env:
  # Opens /admin/state and /admin/log. No cell gets it.
  WIKI_ADMIN_TOKEN: ${WIKI_ADMIN_TOKEN}
