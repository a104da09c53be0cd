# Every demo task through four connectors. It needs no key: `oracle` runs each task's reference solution.
# For a real agent, put its key (here ANTHROPIC_API_KEY) in .env and run:
#   connector-evals run configs/demo.yaml -a claude-code -m anthropic/claude-sonnet-4-6 -k 3
connectors: [mcp, cli, skill, mcpc]
datasets:
  - path: tasks
    task_names: ["demo-*"]
agents:
  - name: oracle
