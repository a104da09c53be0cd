import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { serve } from "../server.ts";

// The servers are CommonJS, since they also run in a sandbox. Two copies of one SDK would not know each other's classes.
const require = createRequire(import.meta.url);
const { toNodeHandler } = require("@modelcontextprotocol/node");
const { createMcpHandler } = require("@modelcontextprotocol/server");
const { SSEServerTransport } = require("@modelcontextprotocol/sdk/server/sse.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");
export const { shopServer, say } = require("./shop-server.cjs");

/** The shop on the current SDK, until the test ends. `era` is `both`, or `newest` to refuse older clients. */
export async function serveCurrent(era, options = {}) {
  const legacy = era === "newest" ? "reject" : "stateless";
  const handler = createMcpHandler(() => shopServer(era, options), { legacy, responseMode: options.responseMode });
  const { port, seen } = await serve(toNodeHandler(handler));
  return { url: `http://127.0.0.1:${port}/mcp`, seen };
}

/** A server of SDK 1.x, with sessions: Streamable HTTP at `url`, and SSE at `sse`. */
export async function serveOld(create = () => shopServer("old")) {
  const sessions = new Map();
  const { port, seen } = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://server");
    if (pathname === "/messages")
      return sessions.get(searchParams.get("sessionId")).handlePostMessage(request, response);
    if (pathname === "/sse" && request.method === "GET") {
      const transport = new SSEServerTransport("/messages", response);
      sessions.set(transport.sessionId, transport);
      return create().connect(transport);
    }
    if (pathname !== "/mcp") return response.writeHead(404).end();
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (transport === undefined) {
      const onsessioninitialized = (id) => sessions.set(id, transport);
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
      await create().connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  return { url: `http://127.0.0.1:${port}/mcp`, sse: `http://127.0.0.1:${port}/sse`, seen };
}
