# One trial, and a hard one for opencode: it drops the structured part of a tool's result, which is where Apify puts an
# Actor's id, so the model must read the id from the server's resources. Start with apify-example.yaml.
# Needs APIFY_TOKEN and OPENROUTER_API_KEY.
connector: mcp
tasks:
  - path: tasks/apify-fetch-actor-id
agents:
  - name: opencode
    model_name: openrouter/deepseek/deepseek-v4-flash
