import type { IncomingHttpHeaders } from "node:http";
import type { Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { formatHost } from "../../base/hosts.ts";
import { GatewayFault } from "../fault.ts";
import type { RequestTarget } from "../spec.ts";

/** `expect` is here because the gateway has already told the client to go on. */
const HOP_HEADERS = [
  "connection",
  "keep-alive",
  "proxy-connection",
  "proxy-authorization",
  "proxy-authenticate",
  "expect",
  "te",
  "trailer",
  "upgrade",
  "http2-settings",
  "alt-svc",
];

// These flush modes accept an empty body, as after HEAD. HTTP's own framing shows a body that was cut short.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", (): Transform => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** Makes a client's headers fit to send on. An app's answer must also come in a form that can be searched for secrets. */
export function cleanHeaders(headers: IncomingHttpHeaders, to: RequestTarget, toApp: boolean): void {
  for (const name of Object.keys(headers).filter(isHopHeader)) delete headers[name];
  // A server that several sites share picks one by these headers, so the client's own could send a token elsewhere.
  headers.host = new URL(originOf(to)).host;
  if (!toApp) return;
  for (const name of ["forwarded", "x-forwarded-host"]) delete headers[name];
  const readable = listOf(String(headers["accept-encoding"] ?? "")).filter((name) => DECODERS.has(name));
  headers["accept-encoding"] = readable.join(", ") || "identity";
  // Ranges could fetch a secret in pieces too small to recognize.
  for (const name of ["range", "if-range", "request-range"]) delete headers[name];
}

export function originOf({ secure, host, port }: Omit<RequestTarget, "tags">): string {
  return `${secure ? "https" : "http"}://${formatHost(host, port)}`;
}

export function isHopHeader(name: string): boolean {
  return HOP_HEADERS.includes(name.toLowerCase());
}

export function decodersFor(headers: IncomingHttpHeaders): Transform[] {
  const names = listOf(`${headers["content-encoding"] ?? ""},${headers["transfer-encoding"] ?? ""}`);
  return names
    .filter((name) => name !== "identity" && name !== "chunked")
    .reverse()
    .map((name) => {
      const create = DECODERS.get(name);
      if (create !== undefined) return create();
      throw new GatewayFault("reset", "The answer is withheld: its encoding cannot be searched for secrets.");
    });
}

function listOf(header: string): string[] {
  return header
    .toLowerCase()
    .split(/\s*,\s*/)
    .filter(Boolean);
}
