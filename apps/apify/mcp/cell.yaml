mcp_servers:
  - name: apify
    transport: streamable-http
    url: https://mcp.apify.com/
    headers:
      Authorization: Bearer ${APIFY_TOKEN}
