# Notion through all four connectors. It makes and trashes pages. Needs NOTION_TOKEN, NOTION_SCRATCH_PAGE and
# OPENROUTER_API_KEY.
connectors: [mcp, cli, skill, mcpc]
n_attempts: 3
datasets:
  - path: tasks
    task_names: ["notion-*"]
agents:
  - name: opencode
    model_name: openrouter/deepseek/deepseek-v4-flash
