import type { Agent, IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { createProxyServer } from "httpxy";
import type { Replacer } from "../../secrets/replacer.ts";
import type { Observer } from "../observer/observer.ts";
import type { Destination } from "../policy/admit.ts";
import { decodersFor, isHopHeader, originOf } from "./headers.ts";

interface Forwarding {
  destination: Destination;
  agent: Agent;
  /** With a filter, the answer goes decompressed, filtered, and without trailers. */
  filter: Replacer | undefined;
  observers: Observer[];
  onError(error: unknown): void;
}

/** The HTTP transport: sends one request on, and streams its answer back. It never follows a redirect. */
export async function forward(request: IncomingMessage, response: ServerResponse, options: Forwarding): Promise<void> {
  const { destination, agent, observers, onError } = options;
  // The proxy library and the response's pipeline each add several.
  response.setMaxListeners(20);
  const proxy = createProxyServer({ target: originOf(destination), agent, selfHandleResponse: true });
  proxy.on("error", onError);
  proxy.on("proxyReq", () => {
    for (const observer of observers) request.on("data", observer.sent);
  });
  proxy.on("proxyRes", (answer) => streamAnswer(answer, response, options).catch(onError));
  await proxy.web(request, response);
}

async function streamAnswer(answer: IncomingMessage, response: ServerResponse, options: Forwarding): Promise<void> {
  const { filter, observers } = options;
  const status = answer.statusCode ?? 502;
  const needsBody = observers.map((observer) => observer.answered(answer)).includes(true);
  const decoders = filter === undefined ? [] : decodersFor(answer.headers);
  const stale = ["transfer-encoding", ...(decoders.length > 0 ? ["content-encoding", "content-length"] : [])];
  const clean = filter?.bytes ?? String;
  const headers = answer.rawHeaders.flatMap((name, index, all) =>
    index % 2 === 1 || isHopHeader(name) || stale.includes(name.toLowerCase())
      ? []
      : [clean(name), clean(all[index + 1] ?? "")],
  );
  response.writeHead(status, clean(answer.statusMessage ?? ""), headers);
  // A client must see the start of an event stream before its first event. But many hang up at an error's status,
  // so that goes out with the start of the body, where an observer needs the body.
  if (status < 400 || !needsBody) response.flushHeaders();
  const streams = [answer, ...decoders, ...(filter === undefined ? [] : [filter.stream()])];
  const done = pipeline([...streams, response]);
  for (const observer of observers) streams.at(-1)?.on("data", observer.received);
  await done;
}
