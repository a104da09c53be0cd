import { SERVER_START_SECONDS } from "../guest/layout.ts";
import type { McpServer } from "../project/cell-schema.ts";
import { scriptTemplate } from "./template.ts";

const render = scriptTemplate("wrapper");

/** The script that starts a server behind the tap: mcp-remote for a `url`, else the server's own command. */
export function renderWrapper(app: string, server: McpServer): string {
  return render({
    ...server,
    app,
    startSeconds: SERVER_START_SECONDS,
    headers: Object.entries(server.headers).map(([name, value]) => `${name}:${value}`),
    transport: server.transport === "sse" ? "sse-only" : "http-only",
  });
}
