servers_from: mcp
hosts: [mcp.demo.test]
# mcpc exits with 0 when a call fails, so the probe looks for the id in the result.
probe: mcpc --json @demo tools-call get_workspace '{}' | grep 'ws_[0-9a-f]'
