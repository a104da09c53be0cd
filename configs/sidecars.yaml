# Two tasks whose services run in containers beside the agent's. They need Docker, and no key.
environment_type: docker
tasks:
  - path: tasks/sidecar-mcp
  - path: tasks/sidecar-api
agents:
  - name: oracle
