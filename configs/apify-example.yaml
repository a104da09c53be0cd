# The smallest study: one trial. Needs APIFY_TOKEN and OPENROUTER_API_KEY.
connector: mcp
tasks:
  - path: tasks/apify-read-record
agents:
  - name: opencode
    model_name: openrouter/deepseek/deepseek-v4-flash
