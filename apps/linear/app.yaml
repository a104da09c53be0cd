hosts: [api.linear.app, mcp.linear.app, uploads.linear.app]
secrets: [LINEAR_API_KEY]
token_prefixes: [lin_api_, lin_oauth_]
# Linear makes no full CLI. This one is from the community, and installs from a registry alone.
commands: [clinear]
install:
  pip: [clinear==0.5.0]
probe: clinear me
verifier_env:
  LINEAR_API_KEY: ${LINEAR_API_KEY}
# All of a user's keys share one hourly limit.
max_concurrent_trials: 4
# https://linear.app/developers/rate-limiting. The API tells its errors apart by a code in the body.
refusals:
  - status: 400
    body: '"RATELIMITED"'
    means: rate limit
    hint: All of a user's keys share one limit, which refills over an hour. Wait, or lower -n.
  - status: 429
    means: rate limit
  - status: [200, 400]
    body: '"USAGE_LIMIT_EXCEEDED"'
    means: quota
    hint: The workspace has all the issues that its plan allows. Archive some, or use another workspace.
  - status: 400
    body: '"AUTHENTICATION_ERROR"'
    means: bad token
