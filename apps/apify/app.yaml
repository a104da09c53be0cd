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
# A run of apify/rag-web-browser takes 8 GB by default, and a free plan may have no more for all its runs together.
max_concurrent_trials: 1
# https://docs.apify.com/api/v2. The MCP server passes the API's words on in a tool's result, with the status 200.
refusals:
  - status: 402
    body: memory-limit-exceeded
    means: quota
    hint: &memory >-
      The account's Actor runs need more memory than its plan has. Abort runs that are left over, or lower
      max_concurrent_trials in the app.yaml of apify.
  - status: 200
    body: By launching this job you will exceed the memory limit
    means: quota
    hint: *memory
  - status: 402
    body: concurrent-runs-limit-exceeded
    means: quota
    hint: The account has too many Actor runs at once. Lower max_concurrent_trials in the app.yaml of apify.
  - status: [200, 403]
    body: Monthly usage hard limit exceeded
    means: quota
    hint: The month's usage is spent. Raise the limit under Billing in Apify Console, or wait for the next period.
  - status: 402
    means: quota
  - status: 429
    means: rate limit
