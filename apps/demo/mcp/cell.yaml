mcp_servers:
  - name: demo
    transport: streamable-http
    url: https://mcp.demo.test/mcp
    headers:
      Authorization: Bearer ${DEMO_TOKEN}
