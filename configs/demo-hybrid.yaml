# One arm that reaches each app in its own way: the tracker through MCP, and the wiki through its CLI.
app_connectors: { demo: mcp, demo-wiki: cli }
tasks:
  - path: tasks/demo-cross-app
agents:
  - name: oracle
