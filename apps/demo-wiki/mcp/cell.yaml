mcp_servers:
  - name: wiki
    transport: streamable-http
    url: https://mcp.wiki.test/mcp
    headers:
      Authorization: Bearer ${WIKI_TOKEN}
