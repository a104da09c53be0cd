# GitHub through all four connectors, with the tasks that only read. Needs GITHUB_TOKEN and OPENROUTER_API_KEY.
connectors: [mcp, cli, skill, mcpc]
n_attempts: 3
datasets:
  - path: tasks
    task_names: ["github-*"]
    exclude_task_names: ["github-write-*"]
agents:
  - name: opencode
    model_name: openrouter/deepseek/deepseek-v4-flash
