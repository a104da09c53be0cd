// Runs inside mcp-remote, between its two transports. images/base/toolbox/patch-mcp-remote.mjs has it loaded.
import { spawn } from "node:child_process";
import { hasTrait } from "./mcp-traits.ts";
import { type Message, messageReader, parseLine, UNSUPPORTED_REVISION } from "./messages.ts";
import { paramHeaders } from "./param-headers.ts";

interface Transport {
  sessionId?: string;
  onmessage?(message: Message): void;
  send(message: Message, options?: { headers?: Record<string, string> }): Promise<void>;
}

type HttpError = Error & { status?: number; data?: { text?: string } };

/** Adds what a client would do by itself over HTTP, and cannot over stdio. */
export function attach(client: Transport, server: Transport): void {
  const toClient = client.send.bind(client);
  let toServer = server.send.bind(server);
  const schemas = new Map<unknown, unknown>();
  const listings = new Set<Message["id"]>();

  client.send = (message, options) => {
    const tools = message.method === undefined && listings.delete(message.id) ? message.result?.tools : undefined;
    if (Array.isArray(tools)) for (const tool of tools) schemas.set(tool?.name, tool?.inputSchema);
    return toClient(message, options);
  };
  server.send = async (message, options) => {
    const { id, method, params } = message;
    const answer = (error: Message["error"]): void => server.onmessage?.({ jsonrpc: "2.0", id, error });
    if (method === "server/discover" && hasTrait("legacy-over-http") && (await takesLegacy(toServer))) {
      return answer({ code: -32601, message: "Method not found" });
    }
    if (method === "tools/list") listings.add(id);
    const mirrored = method === "tools/call" ? paramHeaders(schemas.get(params?.name), params?.arguments) : {};
    await toServer(message, { ...options, headers: { ...mirrored, ...options?.headers } }).catch((error: HttpError) => {
      // With a session, a 404 says that it has expired, and mcp-remote opens another.
      const isAnswer = error.status === 400 || (error.status === 404 && server.sessionId === undefined);
      const refusal = isAnswer && method !== undefined && id !== undefined && refusalIn(error);
      if (refusal) return answer(refusal);
      if (method === "initialize" && (error.status === 404 || error.status === 405) && mayTrySse()) {
        toServer = startSseProxy((reply) => server.onmessage?.(reply));
        return toServer(message);
      }
      // mcp-remote passes on only the message, which lacks the status, or says no more than "fetch failed".
      const reason = error.status ? `HTTP ${error.status}` : error.cause instanceof Error && error.cause.message;
      if (reason) error.message += ` (${reason})`;
      throw error;
    });
  };
}

/** A hand-written command may leave the transport to mcp-remote, whose default is HTTP and then SSE. */
function mayTrySse(): boolean {
  return !process.argv.includes("--transport") || process.argv.includes("http-first");
}

/** mcp-remote falls back to SSE only in the session of its own that the patch removes. So a second one takes over. */
function startSseProxy(onMessage: (message: Message) => void): Transport["send"] {
  const args = process.argv.slice(1).map((arg) => (arg === "http-first" ? "sse-only" : arg));
  const child = spawn(process.execPath, [...args, "--transport", "sse-only"], { stdio: ["pipe", "pipe", "inherit"] });
  child.on("close", (code) => process.exit(code ?? 1));
  child.stdin.on("error", () => {});
  child.stdout.on("data", messageReader(onMessage));
  return async (message) => void child.stdin.write(`${JSON.stringify(message)}\n`);
}

/** mcp-remote drops the answer to an id of this form. */
function takesLegacy(send: Transport["send"]): Promise<boolean> {
  return send({ jsonrpc: "2.0", id: "mcp-remote-era", method: "ping" }).then(
    () => true,
    (error: HttpError) => refusalIn(error)?.code !== UNSUPPORTED_REVISION,
  );
}

/** The server's own JSON-RPC error, where that is the body of its HTTP error. */
function refusalIn({ data }: HttpError): Message["error"] {
  const error = parseLine(data?.text ?? "")[0]?.error;
  return typeof error?.code === "number" && typeof error.message === "string" ? error : undefined;
}
