# Apify through all four connectors. Needs APIFY_TOKEN and OPENROUTER_API_KEY. apify-scrape-page runs an Actor, which
# costs money.
connectors: [mcp, cli, skill, mcpc]
n_attempts: 3
datasets:
  - path: tasks
    task_names: ["apify-*"]
agents:
  - name: opencode
    model_name: openrouter/deepseek/deepseek-v4-flash
