import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { connect as connectTls, type SecureContext } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { formatHost } from "../../base/hosts.ts";
import { GatewayFault } from "../fault.ts";
import type { Destination } from "../policy/admit.ts";

/** Shorter than clients wait, so that the log says which step stalled. */
const STEP_MS = 10_000;
/** Idle connections are dropped before servers commonly drop them. The timeout ends no request. */
const KEEP_ALIVE = { keepAlive: true, timeout: 30_000 };

type ConnectAnswer = [answer: http.IncomingMessage, socket: Socket, head: Buffer];

export interface Pool {
  agentFor(destination: Destination): http.Agent;
  close(): void;
}

/** A trial's open connections. A destination includes its addresses, so none is reused for a request that may not go there. */
export function createPool(trusted: () => SecureContext): Pool {
  const agents = new Map<string, http.Agent>();
  return {
    agentFor(destination): http.Agent {
      const key = JSON.stringify(destination);
      const agent = agents.get(key) ?? createAgent(destination, trusted);
      agents.set(key, agent);
      return agent;
    },
    close(): void {
      for (const agent of agents.values()) agent.destroy();
    },
  };
}

function createAgent(destination: Destination, trusted: () => SecureContext): http.Agent {
  const { proxy, secure, routed } = destination;
  // Proxies commonly allow CONNECT to port 443 only. But this agent goes by the Host header, which a route keeps.
  if (proxy !== undefined && !secure && !routed) return new HttpProxyAgent(proxy, KEEP_ALIVE);
  return Object.assign(secure ? new https.Agent(KEEP_ALIVE) : new http.Agent(KEEP_ALIVE), {
    createConnection(_options: unknown, done: (error: unknown, socket?: unknown) => void): void {
      (secure ? dialTls(destination, trusted()) : dial(destination)).then((socket) => done(null, socket), done);
    },
  });
}

/** Opens a connection to the checked addresses, or through the user's proxy. */
export async function dial(destination: Destination): Promise<Socket> {
  const { host, port, addresses, proxy } = destination;
  if (proxy !== undefined) return dialThrough(proxy, destination);
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, done) => process.nextTick(done, null, found);
  const socket = connect({
    host,
    port,
    lookup: found.length > 0 ? lookup : undefined,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: 1000,
  });
  await step(socket, "connect", new GatewayFault("timeout", `${host} accepted no connection in time.`));
  return socket;
}

async function dialTls(destination: Destination, secureContext: SecureContext): Promise<Socket> {
  const { host } = destination;
  const servername = isIP(host) ? undefined : host;
  const plain = await dial(destination);
  // Set here so that NODE_TLS_REJECT_UNAUTHORIZED cannot send a token to an unverified server.
  const socket = connectTls({ socket: plain, host, servername, secureContext, rejectUnauthorized: true });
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
  const [{ statusCode }, socket, head] = (await step(request, "connect", stalled)) as ConnectAnswer;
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
