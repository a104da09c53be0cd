# All twenty demo tasks through four connectors, which is enough to compare them. It needs no key.
# For a real agent, add the flags that demo.yaml shows.
connectors: [mcp, cli, skill, mcpc]
datasets:
  - path: tasks
    task_names: ["demo-*", "tracker-*"]
agents:
  - name: oracle
