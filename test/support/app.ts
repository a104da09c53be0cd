import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { serve } from "./server.ts";

/**
 * An app's API and MCP server, which take one token and echo it. Paths under /public need none. `handlers` answer
 * their paths first, and `requests` has all that arrived.
 */
export async function serveApp(token: string, handlers = {}) {
  const requests: { host: string; path: string; authorization: string; body: string; whole: string }[] = [];
  const { url, port } = await serve(async (request, response) => {
    const { host = "", authorization = "" } = request.headers;
    const path = request.url ?? "";
    const body = Buffer.concat(await request.toArray()).toString("latin1");
    requests.push({ host, path, authorization, body, whole: [path, ...request.rawHeaders, body].join("\n") });
    if (path in handlers) return handlers[path](response, request);
    if (path.startsWith("/public")) return response.end("open to all");
    if (authorization.split(" ")[1] !== token) return response.writeHead(401).end("who are you?");
    const text = `you are ${token}`;
    if (!path.startsWith("/mcp")) return response.writeHead(200, { "x-echo": token }).end(JSON.stringify({ text }));
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new McpServer({ name: "app", version: "1" });
    server.registerTool("whoami", {}, () => ({ content: [{ type: "text", text }] }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(request, response, JSON.parse(body));
  });
  return { url, port, requests };
}
