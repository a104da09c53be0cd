servers_from: mcp
# Neither mcpc nor the server fails on a bad token, so the probe looks for the user in the result.
probe: >-
  mcpc --json @notion tools-call API-get-self '{}' |
  jq -en 'input | .content[0].text | fromjson | .object == "user" or halt_error(1)'
