import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { constants, type ServerHttp2Stream } from "node:http2";
import { createServer, type Socket } from "node:net";
import { PassThrough } from "node:stream";
import { PROXY_PORT } from "../layout.ts";
import type { Redirects } from "../sandbox.ts";
import { findTags } from "./process-tags.ts";
import { readRequest, type WireConnection } from "./protocol.ts";

const LOOPBACK = "127.0.0.1";

const waiting = new Map<string, Socket>();
let connections = 0;

/** Opens the ports, then announces each connection: in HTTP/2 only the client can open a two-way stream. */
export async function listen(stream: ServerHttp2Stream): Promise<void> {
  const { names, ports } = await readRequest<Redirects>(stream);
  if (names.length > 0) appendFileSync("/etc/hosts", names.map((name) => `${LOOPBACK} ${name}\n`).join(""));
  const announcements = new PassThrough();
  for (const port of new Set([PROXY_PORT, ...ports])) {
    const server = createServer({ allowHalfOpen: true, noDelay: true, pauseOnConnect: true }, (socket) => {
      const connection: WireConnection = { id: String(connections++), port, tags: findTags(socket) };
      // A reset shows as the socket's close.
      socket.on("error", () => {});
      waiting.set(connection.id, socket);
      announcements.write(`${JSON.stringify(connection)}\n`);
    });
    await once(server.listen(port, LOOPBACK), "listening");
  }
  stream.respond();
  announcements.pipe(stream);
}

export async function accept(stream: ServerHttp2Stream, id: string): Promise<void> {
  const socket = waiting.get(id);
  waiting.delete(id);
  if (socket === undefined || socket.destroyed) throw new Error("the connection is gone");
  // First, since answering throws if the host has hung up already.
  stream.once("close", () => socket.destroySoon());
  stream.respond();
  socket.pipe(stream).pipe(socket);
  socket.once("close", (failed) => failed && stream.close(constants.NGHTTP2_CANCEL));
}
