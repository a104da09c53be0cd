hosts: [api.linear.app]
setup_env:
  LINEAR_API_KEY: ${LINEAR_API_KEY}
