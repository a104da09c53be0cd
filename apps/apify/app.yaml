# The Store's pages and Actors' own addresses give the same answers as the API, so they count as the app too.
hosts: [api.apify.com, mcp.apify.com, apify.com, console.apify.com, "*.apify.actor"]
secrets: [APIFY_TOKEN]
# The API sends the account's proxy password to every logged-in CLI, which saves it.
token_prefixes: [apify_api_, apify_proxy_]
commands: [apify, apify-cli, actor]
install:
  npm: [apify-cli@1.10.0]
probe: apify info
verifier_env:
  APIFY_TOKEN: ${APIFY_TOKEN}
