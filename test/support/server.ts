import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { onTestFinished } from "vitest";

/** Listens on the loopback until the test ends. Resolves to the port. */
export async function listen(server: net.Server) {
  const sockets = new Set<net.Socket>();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as net.AddressInfo).port;
}

/** A server on the loopback that remembers what it was sent. */
export async function serve(
  handler: http.RequestListener = (_, response) => response.end("ok"),
  secure?: https.ServerOptions,
) {
  const seen: http.IncomingMessage[] = [];
  const server = secure ? https.createServer(secure, handler) : http.createServer(handler);
  server.prependListener("request", (request) => seen.push(request));
  const port = await listen(server);
  return { seen, port, server, url: `${secure ? "https" : "http"}://localhost:${port}` };
}

export async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
