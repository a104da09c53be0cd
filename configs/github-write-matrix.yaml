# GitHub through all four connectors, with the tasks that open and close issues. Needs GITHUB_TOKEN, GITHUB_SCRATCH_REPO
# and OPENROUTER_API_KEY.
connectors: [mcp, cli, skill, mcpc]
n_attempts: 3
datasets:
  - path: tasks
    task_names: ["github-write-*"]
agents:
  - name: opencode
    model_name: openrouter/deepseek/deepseek-v4-flash
