import http from "node:http";
import https from "node:https";
import type { SecureContext } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import type { Destination } from "../policy/admit.ts";
import { dial, dialTls } from "./dial.ts";

/** Idle connections are dropped before servers commonly drop them. The timeout ends no request. */
const KEEP_ALIVE = { keepAlive: true, timeout: 30_000 };

export interface Pool {
  agentFor(destination: Destination): http.Agent;
  close(): void;
}

/** A trial's warm connections. A destination includes its addresses, so none is reused for a request that may not go there. */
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
