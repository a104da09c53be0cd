hosts: [api.notion.com, mcp.notion.com]
secrets: [NOTION_TOKEN]
token_prefixes: [ntn_, secret_]
commands: [ntn]
install:
  npm: ["@notionhq/notion-mcp-server@2.5.2", ntn@0.4.0]
  files:
    # Starts the package's ntn, which could not get through the gateway by itself.
    ntn: build/ntn.cjs
# ntn would wait for a body on its input.
probe: ntn api v1/users/me </dev/null
verifier_env:
  NOTION_TOKEN: ${NOTION_TOKEN}
# Notion allows an integration three requests a second.
max_concurrent_trials: 2
