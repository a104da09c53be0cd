import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { NodeMcpRequestHandler } from "@modelcontextprotocol/node";
import { answerRest } from "./rest.ts";
import type { Reply, Service } from "./service.ts";

/** Serves the API, the MCP server and the verifier's routes on $PORT, for $<prefix>_TOKEN and $<prefix>_ADMIN_TOKEN. */
export function serve(service: Service, data: object, prefix: string): void {
  const token = setting(`${prefix}_TOKEN`);
  const adminToken = setting(`${prefix}_ADMIN_TOKEN`);
  const { domain } = service.api;
  // With the data as it began, a check can tell what changed, and an agent cannot edit the data to fit its answer.
  const admin: Record<string, unknown> = {
    "/admin/state": { initial: structuredClone(data), current: data },
    "/admin/log": service.log,
  };

  let mcp: Promise<NodeMcpRequestHandler> | undefined;

  /** The SDK takes longer to load than all the rest, so it loads while the sandbox's clients start. */
  function loadMcp(): Promise<NodeMcpRequestHandler> {
    mcp ??= import("./mcp.ts").then(({ mcpHandler }) => mcpHandler(service));
    return mcp;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<Reply | undefined> {
    const url = new URL(request.url ?? "/", `http://${request.headers.host}`);
    const isMcp = url.pathname === "/mcp";
    const view = admin[url.pathname];
    if (request.headers.authorization !== `Bearer ${view ? adminToken : token}`) {
      return refused(401, "The token is missing or wrong");
    }
    // An arm is open to one host, which must not lead to the other's connector.
    if (url.hostname === `${isMcp ? "api" : "mcp"}.${domain}`) return refused(404, "No such route on this host");
    if (view) return { status: 200, body: view };
    if (!isMcp) return answerRest(service, request, url);
    if (request.method !== "POST") return refused(405, "This MCP server takes only POST");
    await (await loadMcp())(request, response);
    return undefined;
  }

  createServer(async (request, response) => {
    const reply = await answer(request, response).catch((error: Error) =>
      refused(error instanceof SyntaxError || error instanceof URIError ? 400 : 500, error.message),
    );
    if (reply) response.writeHead(reply.status, { "content-type": "application/json" }).end(JSON.stringify(reply.body));
  }).listen(Number(setting("PORT")), "127.0.0.1", loadMcp);
}

function refused(status: number, error: string): Reply {
  return { status, body: { error } };
}

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name} before starting this server.`);
  return value;
}
