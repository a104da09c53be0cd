// An MCP server over streamable HTTP, with one tool and no sessions.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const SHELVES = { "BOLT-2": "north-04", "GASKET-7": "east-19", "VALVE-3": "south-11" };

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "warehouse", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({
    tools: [
      {
        name: "find_shelf",
        description: "Gives the shelf that holds a part.",
        inputSchema: { type: "object", properties: { part: { type: "string" } }, required: ["part"] },
      },
    ],
  }),
  "tools/call": ({ arguments: { part } = {} }) => ({
    content: [{ type: "text", text: SHELVES[part] ?? `There is no part ${part}.` }],
    isError: !(part in SHELVES),
  }),
};

createServer(async (request, response) => {
  if (request.url === "/health") return response.end("ok");
  if (request.url !== "/mcp") return response.writeHead(404).end();
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method, params = {} } = await json(request).catch(() => ({ id: null }));
  if (id === undefined) return response.writeHead(202).end();
  const answer = Object.hasOwn(METHODS, method)
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: `There is no method ${method}.` } };
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}).listen(8000);
