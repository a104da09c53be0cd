// An MCP server on no SDK, so that it can list what an SDK would refuse: `node odd-server.cjs MODE`.
const words = (word, count) => `${word} `.repeat(count);
const icons = [{ src: `data:image/png;base64,${"QUJD".repeat(10_000)}` }];
const plain = { type: "object", properties: { id: { type: "string" } } };
const tool = (name, inputSchema = plain, more = {}) => ({
  name,
  description: words("tool", 200),
  inputSchema,
  ...more,
});

const SECOND_TOOLS = {
  sound: [
    tool("get-order.v2", plain, { icons }),
    tool(`list_${"very_".repeat(12)}long`),
    tool("for_the_page", plain, { _meta: { ui: { visibility: ["app"] } } }),
  ],
  many: Array.from({ length: 400 }, (_, index) => tool(`tool_${index}`, plain, { description: "One of many." })),
  true: [tool("odd_tool", { type: "object", properties: { extra: true } })],
  union: [tool("odd_tool", { anyOf: [plain, plain] })],
  null: [tool("odd_tool", { ...plain, required: null })],
  paged: [],
};

const mode = process.argv[2];
const serverInfo = { name: "shop", version: "1" };
const RESULTS = {
  initialize: () => ({
    ...{ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo },
    instructions: "Every price is in euros, with the tax.",
  }),
  "tools/list": ({ cursor }) =>
    cursor
      ? { tools: [tool("on_page_two")] }
      : { tools: [tool("get_price"), ...SECOND_TOOLS[mode]], nextCursor: mode === "paged" ? "2" : undefined },
  "tools/call": () => ({
    content: [{ type: "text", text: words("text", 1000) }],
    structuredContent: { price: words("data", 3000) },
  }),
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params = {} } = JSON.parse(line);
    const reply = RESULTS[method]
      ? { result: RESULTS[method](params) }
      : { error: { code: -32601, message: "Unknown" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  });
