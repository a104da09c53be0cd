# One arm with a different connector for each app. Needs APIFY_TOKEN, GITHUB_TOKEN and OPENROUTER_API_KEY.
app_connectors:
  apify: cli
  github: mcp
tasks:
  - path: tasks/cross-actor-meta-and-repo-meta
agents:
  - name: opencode
    model_name: openrouter/deepseek/deepseek-v4-flash
