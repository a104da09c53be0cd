import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import tls from "node:tls";
import { onTestFinished } from "vitest";
import { createGateway } from "../../src/gateway/gateway.ts";
import type { TrialSpec } from "../../src/gateway/spec.ts";
import { PROXY_PORT } from "../../src/guest/layout.ts";
import { listen } from "../support/server.ts";

export const TOKEN = "acme_Zq81LmXw4Rt7Yb2Nc5Vd9Kf3Hj6Ps0Ga";

export function specOf(changes: Partial<TrialSpec> = {}): TrialSpec {
  return {
    apps: [
      {
        name: "acme",
        hosts: ["api.acme.test", "mcp.acme.test"],
        cellHosts: ["mcp.acme.test"],
        metered: true,
        prefixes: ["acme_"],
      },
    ],
    secrets: [{ name: "ACME_TOKEN", value: TOKEN, apps: ["acme"] }],
    routes: {},
    openUrls: [],
    judgeUrls: [],
    namedHosts: [],
    allowEscapes: false,
    ...changes,
  };
}

export async function openTrial(spec: TrialSpec, env = {}) {
  const gateway = await createGateway({ env });
  onTestFinished(() => gateway.close());
  const trial = gateway.openTrial(spec);
  const ca = String(trial.files[0].content);

  async function enter(port = PROXY_PORT, tags: string[] | null = ["acme"]) {
    const listening = await listen(
      net.createServer({ allowHalfOpen: true }, (socket) => trial.accept({ socket, port, tags })),
    );
    return net.connect(listening, "127.0.0.1").on("error", () => {});
  }

  async function connect(authority: string, tags?: string[] | null) {
    const socket = await enter(PROXY_PORT, tags);
    const [{ statusCode }] = await once(
      http.request({ method: "CONNECT", path: authority, createConnection: () => socket }).end(),
      "connect",
    );
    return { status: statusCode, socket };
  }

  async function connectTls(host: string, tags?: string[] | null) {
    return tls.connect({ socket: (await connect(`${host}:443`, tags)).socket, servername: host, ca });
  }

  /** Through the proxy, as a client would: CONNECT for https, an absolute URL for http. */
  async function send(url: string, options: http.RequestOptions = {}, body?: string) {
    const { protocol, hostname, pathname, search, host } = new URL(url);
    const secure = protocol === "https:";
    const socket = secure ? await connectTls(hostname) : await enter();
    return ask(
      socket,
      { path: secure ? pathname + search : url, ...options, headers: { host, ...options.headers } },
      body,
    );
  }

  return {
    gateway,
    trial,
    ca,
    enter,
    connect,
    connectTls,
    send,
    placeholder: trial.issuePlaceholders("agent").placeholders.ACME_TOKEN,
  };
}

export async function ask(socket: net.Socket, options: http.RequestOptions, body?: string) {
  const headers = { connection: "keep-alive", ...options.headers };
  const [response] = await once(
    http.request({ ...options, headers, createConnection: () => socket }).end(body),
    "response",
  );
  return Object.assign(response as http.IncomingMessage, {
    text: async () => Buffer.concat(await response.toArray()).toString(),
  });
}

export const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
