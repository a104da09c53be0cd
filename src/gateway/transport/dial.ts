import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { connect as connectTls, type SecureContext } from "node:tls";
import { formatHost } from "../../base/hosts.ts";
import { GatewayFault } from "../fault.ts";
import type { Destination } from "../policy/admit.ts";

/** Shorter than clients wait, so that the log says which step stalled. */
const STEP_MS = 10_000;

/** Opens a connection to the checked addresses, or through the user's proxy. */
export async function dial(destination: Destination): Promise<Socket> {
  const { host, port, addresses, proxy } = destination;
  if (proxy !== undefined) return dialThrough(proxy, destination);
  const lookup = addresses.length > 0 ? fixedLookup(addresses) : undefined;
  const socket = connect({
    host,
    port,
    lookup,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: 1000,
  });
  await step(socket, "connect", new GatewayFault("timeout", `${host} accepted no connection in time.`));
  return socket;
}

export async function dialTls(destination: Destination, secureContext: SecureContext): Promise<Socket> {
  const { host } = destination;
  const servername = isIP(host) ? undefined : host;
  // Set here so that NODE_TLS_REJECT_UNAUTHORIZED cannot send a token to an unverified server.
  const socket = connectTls({
    socket: await dial(destination),
    host,
    servername,
    secureContext,
    rejectUnauthorized: true,
  });
  await step(socket, "secureConnect", new Error("it stalled")).catch((error: NodeJS.ErrnoException) => {
    throw new GatewayFault("tls", `The TLS handshake with ${host} failed (${error.code ?? error.message}).`);
  });
  return socket;
}

async function dialThrough(proxy: URL, { host, port }: Destination): Promise<Socket> {
  const path = formatHost(host, port);
  const login = Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = { host: path, ...(proxy.username ? { "proxy-authorization": `Basic ${login}` } : {}) };
  const client = proxy.protocol === "https:" ? https : http;
  const request = client.request(proxy.origin, { method: "CONNECT", path, headers, agent: false }).end();
  const stalled = new GatewayFault("timeout", `The proxy did not reach ${host} in time.`);
  const [{ statusCode }, socket, head] = (await step(request, "connect", stalled)) as [
    http.IncomingMessage,
    Socket,
    Buffer,
  ];
  if (statusCode !== 200) {
    socket.destroy();
    throw new GatewayFault("refused", `The proxy answered ${statusCode} for ${host}.`);
  }
  socket.unshift(head);
  return socket.setNoDelay();
}

async function step(subject: Socket | http.ClientRequest, event: string, stalled: Error): Promise<unknown[]> {
  const timer = setTimeout(() => subject.destroy(stalled), STEP_MS).unref();
  return once(subject, event).finally(() => clearTimeout(timer));
}

function fixedLookup(addresses: string[]): LookupFunction {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_name, _options, done) => process.nextTick(done, null, found);
}
