// Runs inside mcp-remote, between its two transports. images/base/toolbox/patch-mcp-remote.mjs has it loaded.
import type { Message } from "./messages.ts";
import { paramHeaders } from "./param-headers.ts";

interface Transport {
  send(message: Message, options?: { headers?: Record<string, string> }): Promise<void>;
}

/** Adds what a client would do by itself over HTTP, and cannot over stdio. */
export function attach(client: Transport, server: Transport): void {
  const [toClient, toServer] = [client.send.bind(client), server.send.bind(server)];
  const schemas = new Map<unknown, unknown>();
  const listings = new Set<Message["id"]>();

  client.send = (message, options) => {
    const tools = message.method === undefined && listings.delete(message.id) ? message.result?.tools : undefined;
    if (Array.isArray(tools)) for (const tool of tools) schemas.set(tool?.name, tool?.inputSchema);
    return toClient(message, options);
  };
  server.send = (message, options) => {
    const { id, method, params } = message;
    if (method === "tools/list") listings.add(id);
    const mirrored = method === "tools/call" ? paramHeaders(schemas.get(params?.name), params?.arguments) : {};
    return toServer(message, { ...options, headers: { ...mirrored, ...options?.headers } }).catch(rethrowWithCause);
  };
}

/** mcp-remote passes on only an error's message, which lacks the HTTP status, or says no more than "fetch failed". */
function rethrowWithCause(error: Error & { status?: number }): never {
  const reason = error.status ? `HTTP ${error.status}` : error.cause instanceof Error && error.cause.message;
  if (reason) error.message += ` (${reason})`;
  throw error;
}
