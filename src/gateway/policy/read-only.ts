import type { IncomingMessage } from "node:http";
import { posix } from "node:path";
import { hostOfUrl } from "../../base/hosts.ts";
import { parseLine } from "../../guest/messages.ts";
import { onlyReads, readOnlyRefusal } from "../../guest/read-only.ts";
import { GatewayFault } from "../fault.ts";
import type { ReadOnly, Target } from "../spec.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];
/** By these a request asks to be taken for another sort, or to become a connection that is not HTTP. */
const CHANGES_METHOD = ["x-http-method-override", "x-http-method", "x-method-override", "upgrade"];
const RPC_KEYS = ["jsonrpc", "id", "method", "params", "result", "error"];
const GRAPHQL_KEYS = ["query", "variables", "operationName"];

/** Throws unless the request is plainly a read: by its HTTP method, or as an MCP message or a GraphQL query. */
export async function requireRead(request: IncomingMessage, to: Target, { tools, servers }: ReadOnly): Promise<void> {
  const { method = "", headers } = request;
  const { pathname, searchParams } = new URL(`http://app${request.url}`);
  const isMcp = servers.some((server) => isEndpoint(server, to, pathname));
  const isGraphql = /\/graphql\/?$/.test(pathname);
  const isRead = async (): Promise<boolean> => {
    if (CHANGES_METHOD.some((name) => name in headers) || searchParams.has("_method")) return false;
    if (isGraphql && searchParams.getAll("query").some(mutates)) return false;
    // A DELETE there ends the client's own session.
    if (SAFE_METHODS.includes(method) || (isMcp && method === "DELETE")) return true;
    if (method !== "POST" || !(isMcp || isGraphql)) return false;
    const items = parseLine(await peekBody(request));
    const reads = isMcp ? (item: object) => hasOnly(item, RPC_KEYS) && onlyReads(item, tools) : isQuery;
    return items.length > 0 && items.every(reads);
  };
  if (!(await isRead())) throw new GatewayFault("blocked", readOnlyRefusal(`This ${method} to ${to.host}`));
}

/** A server over SSE takes messages at a second path, which its SDK puts beside or below the first. */
function isEndpoint({ url, sse }: ReadOnly["servers"][number], to: Target, path: string): boolean {
  const { host, port } = hostOfUrl(url);
  const own = new URL(url).pathname;
  const others = [own, posix.dirname(own)].flatMap((dir) => [`${dir}/message`, `${dir}/messages`]);
  const isHere = (candidate: string): boolean => posix.resolve(candidate) === posix.resolve(path);
  return host === to.host && port === to.port && (sse ? others : [own]).some(isHere);
}

function isQuery(item: object): boolean {
  return hasOnly(item, GRAPHQL_KEYS) && "query" in item && typeof item.query === "string" && !mutates(item.query);
}

/** A mutation needs its keyword. A query that merely holds the word is refused too. */
function mutates(document: string): boolean {
  return /mutation/.test(document);
}

function hasOnly(item: object, keys: string[]): boolean {
  return Object.keys(item).every((key) => keys.includes(key));
}

/** Reads the body and puts it back, for the transport to send. One past the limit counts as empty. */
function peekBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise((resolve) => {
    const read = (): void => {
      while (request.readableLength > 0) {
        const chunk: Buffer = request.read();
        chunks.push(chunk);
        size += chunk.length;
      }
      if (!request.complete && size <= MAX_BODY_BYTES) return;
      const body = Buffer.concat(size > MAX_BODY_BYTES ? [] : chunks);
      request.off("readable", read);
      if (body.length > 0) request.unshift(body);
      else request.resume();
      resolve(body);
    };
    request.on("readable", read).once("close", () => resolve(Buffer.alloc(0)));
    read();
  });
}
