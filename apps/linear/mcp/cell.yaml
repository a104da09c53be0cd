mcp_servers:
  - name: linear
    transport: streamable-http
    url: https://mcp.linear.app/mcp
    headers:
      Authorization: Bearer ${LINEAR_API_KEY}
