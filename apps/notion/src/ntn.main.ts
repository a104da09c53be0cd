#!/usr/bin/env node
// ntn trusts only the certificate authorities that are compiled into it, so it refuses the gateway's certificate.
// This starts it with a relay on loopback as its API, and the relay makes the HTTPS requests.
import { spawn } from "node:child_process";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

const API = "https://api.notion.com";
const PROGRAM = join(__dirname, "../lib/node_modules/ntn/bin/ntn");
/** These describe one connection, or an encoding that fetch undoes. */
const NOT_RELAYED = new Set(["host", "connection", "content-length", "content-encoding", "transfer-encoding"]);

const server = createServer((request, response) => {
  relay(request, response).catch((error: Error) => {
    const body = { object: "error", status: 502, code: "bad_gateway", message: String(error.cause ?? error) };
    response.writeHead(502, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
}).listen(0, "127.0.0.1", start);

function start(): void {
  const { port } = server.address() as AddressInfo;
  const direct = { NO_PROXY: "127.0.0.1", no_proxy: "127.0.0.1" };
  const env = { ...process.env, ...direct, NOTION_API_BASE_URL: `http://127.0.0.1:${port}` };
  const child = spawn(PROGRAM, process.argv.slice(2), { env, stdio: "inherit" });
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  child.on("exit", (code) => process.exit(code ?? 1));
}

async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = new Uint8Array(await buffer(request));
  const reply = await fetch(`${API}${request.url}`, {
    method: request.method,
    headers: relayed(Object.entries(request.headers)),
    body: body.length > 0 ? body : undefined,
  });
  const content = Buffer.from(await reply.arrayBuffer());
  response.writeHead(reply.status, relayed([...reply.headers])).end(content);
}

function relayed(headers: [string, unknown][]): Record<string, string> {
  return Object.fromEntries(headers.flatMap(([name, value]) => (NOT_RELAYED.has(name) ? [] : [[name, String(value)]])));
}
