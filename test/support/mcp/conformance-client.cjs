// The client that the conformance suite judges: the SDK's own, on the stdio of a wrapper. It runs in a sandbox.
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const { scenario, revision, context } = require("/tmp/scenario.json");

// A subclass asks for the server's revision on the session's own process.
class Transport extends StdioClientTransport {}

async function main() {
  const capabilities = { elicitation: { form: { applyDefaults: true } }, sampling: {}, roots: {} };
  const mode = revision === "2026-07-28" ? "auto" : "legacy";
  const client = new Client({ name: "judged", version: "1" }, { capabilities, versionNegotiation: { mode } });
  const content = scenario.includes("defaults") ? {} : { confirmed: true };
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content }));
  await client.connect(new Transport({ command: "/usr/local/bin/shop-mcp-proxy" }));
  const { tools } = await client.listTools();
  const echoed = { schema: tools[0]?.inputSchema };
  const own = tools.map(({ name }) => ({
    name,
    arguments: name.includes("echo") && scenario.includes("schema") ? echoed : { a: 2, b: 3 },
  }));
  for (const call of context.toolCalls ?? own) await client.callTool(call).catch(console.error);
  if (scenario === "http-standard-headers") {
    for (const { uri } of (await client.listResources()).resources) await client.readResource({ uri });
    for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name });
  }
  await client.close();
}

main();
