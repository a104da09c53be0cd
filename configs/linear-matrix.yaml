# Linear through all four connectors. It makes and deletes issues. Needs LINEAR_API_KEY, LINEAR_SCRATCH_TEAM and
# OPENROUTER_API_KEY.
connectors: [mcp, cli, skill, mcpc]
n_attempts: 3
datasets:
  - path: tasks
    task_names: ["linear-*"]
agents:
  - name: opencode
    model_name: openrouter/deepseek/deepseek-v4-flash
