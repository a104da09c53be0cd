import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { hasBody, type Operation, parametersOf } from "./operation.ts";
import type { Reply, Service } from "./service.ts";

/** Answers one request to the HTTP API. */
export async function answerRest(service: Service, request: IncomingMessage, url: URL): Promise<Reply> {
  for (const [name, operation] of Object.entries(service.api.operations)) {
    const { method, path } = operation;
    const match = new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]*)")}$`).exec(url.pathname);
    if (!match || method !== request.method) continue;
    const inPath = Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]);
    const others = hasBody(operation) ? await json(request) : fromQuery(operation, url);
    return service.perform("api", name, { ...(others as object), ...Object.fromEntries(inPath) });
  }
  return { status: 404, body: { error: `No route for ${request.method} ${url.pathname}` } };
}

function fromQuery(operation: Operation, url: URL): object {
  const parameters = parametersOf(operation);
  return Object.fromEntries(
    [...url.searchParams].map(([name, value]) => [name, parameters[name]?.type === "integer" ? Number(value) : value]),
  );
}
