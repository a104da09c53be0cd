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
