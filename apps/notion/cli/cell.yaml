hosts: [api.notion.com]
environment_env:
  # `ntn api` has no login: it reads its token from this variable alone.
  NOTION_API_TOKEN: ${NOTION_TOKEN}
  # The version that the MCP server speaks. Without it, ntn downloads the API's description and takes the newest.
  NOTION_API_VERSION: "2025-09-03"
  NOTION_KEYRING: "0"
