// One server on the official SDK of either era. By itself it serves stdio: `node shop-server.cjs old|both|newest`.
const { setTimeout: sleep } = require("node:timers/promises");
const { z } = require("zod");

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const say = (text) => ({ content: [{ type: "text", text }] });

const TOOLS = {
  get_order: {
    input: { region: z.string().meta({ "x-mcp-header": "Region" }), id: z.int().meta({ "x-mcp-header": "Id" }) },
    call: ({ region, id }) => say(`order ${id} of ${region} costs 42`),
  },
  get_parts: {
    outputSchema: z.object({ id: z.string() }),
    call: () => ({ ...say("Found the order of Lisbon."), structuredContent: { id: "ord_7f3a" } }),
  },
  get_picture: { call: () => ({ content: [{ type: "image", mimeType: "image/png", data: PIXEL }] }) },
  get_much: { input: { bytes: z.int() }, call: ({ bytes }) => say("ab ".repeat(bytes / 3)) },
  refuse: { call: () => ({ ...say("no such order"), isError: true }) },
  wait: { input: { seconds: z.number() }, call: ({ seconds }) => sleep(seconds * 1000, say("after a wait, 42")) },
  name_client: { call: (_, client) => say(`you are ${client}`) },
};

function shopServer(era, { tools = TOOLS } = {}) {
  const { McpServer } = require(
    era === "old" ? "@modelcontextprotocol/sdk/server/mcp.js" : "@modelcontextprotocol/server",
  );
  const shop = new McpServer({ name: "shop", version: "1" }, { instructions: "Prices are in euros." });
  const clientOf = ({ mcpReq }) =>
    (mcpReq?.envelope?.["io.modelcontextprotocol/clientInfo"] ?? shop.server.getClientVersion())?.name;
  for (const [name, { input = {}, outputSchema, call }] of Object.entries(tools)) {
    const definition = { description: `Does ${name}.`, inputSchema: z.object(input), outputSchema };
    shop.registerTool(name, definition, (args, context) => call(args, clientOf(context), context));
  }
  shop.registerResource("price", "shop://price", {}, ({ href }) => ({
    contents: [{ uri: href, text: "it costs 42" }],
  }));
  if (tools === TOOLS)
    shop.registerPrompt("greet", {}, () => ({ messages: [{ role: "user", content: say("Hello.").content[0] }] }));
  return shop;
}

module.exports = { shopServer, say };

if (require.main === module) {
  const era = process.argv[2];
  if (era === "old") {
    shopServer(era).connect(new (require("@modelcontextprotocol/sdk/server/stdio.js").StdioServerTransport)());
  } else {
    const legacy = era === "newest" ? "reject" : "serve";
    require("@modelcontextprotocol/server/stdio").serveStdio(() => shopServer(era), { legacy });
  }
}
