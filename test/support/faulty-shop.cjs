// An app's API and MCP server, with one value to get. Whoever has the control port chooses how its calls go wrong.
const { once } = require("node:events");
const { createServer } = require("node:http");

const RESULTS = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "shop", version: "1" },
  },
  "tools/list": { tools: [{ name: "get", description: "The value.", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: "value=42" }] },
  ping: {},
};
let fault = "none";

function misbehave(response) {
  if (fault === "reset") response.socket.resetAndDestroy();
  else if (fault === "crash") goAway();
  else if (fault === "hang") app.emit("hung");
  else response.writeHead(Number(fault)).end("No.");
}

function goAway() {
  app.close();
  app.closeAllConnections();
}

const app = createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray()).toString();
  const { id, method } = JSON.parse(body || "{}");
  if (request.url === "/control") return response.end(String(control.address().port));
  if (request.url === "/value" && request.headers.authorization) return response.writeHead(401).end("Who are you?");
  if (fault !== "none" && (request.url === "/value" || method === "tools/call")) return misbehave(response);
  if (request.url === "/value") return response.end("value=42");
  if (id === undefined) return response.writeHead(method ? 202 : 405).end();
  const reply = RESULTS[method] ? { result: RESULTS[method] } : { error: { code: -32601, message: "Unknown" } };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});

let hung;
const control = createServer(async (request, response) => {
  if (request.url === "/hung") return response.end(String(await hung));
  fault = request.url.slice(1);
  hung = once(app, "hung");
  if (fault === "refusal") goAway();
  else if (!app.listening) await once(app.listen(process.env.PORT, "127.0.0.1"), "listening");
  response.end();
});

control.listen(0, "127.0.0.1", () => app.listen(process.env.PORT, "127.0.0.1"));
