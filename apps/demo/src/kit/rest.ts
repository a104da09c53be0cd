import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { Reply, Service } from "./service.ts";

/** Answers one request to the HTTP API. */
export async function answerRest(service: Service, request: IncomingMessage, url: URL): Promise<Reply> {
  for (const [name, { method, path }] of Object.entries(service.api.operations)) {
    const match = new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]*)")}$`).exec(url.pathname);
    if (!match || method !== request.method) continue;
    const inPath = Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]);
    const others = method === "POST" || method === "PATCH" ? await json(request) : Object.fromEntries(url.searchParams);
    return service.perform("api", name, { ...(others as object), ...Object.fromEntries(inPath) });
  }
  return { status: 404, body: { error: `No route for ${request.method} ${url.pathname}` } };
}
