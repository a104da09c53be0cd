servers_from: mcp
hosts: [mcp.wiki.test]
# mcpc exits with 0 when a call fails, so the probe looks for the id in the result.
probe: mcpc --json @wiki tools-call get_space '{}' | grep 'space_[0-9a-f]'
