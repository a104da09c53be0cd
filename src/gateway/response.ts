import type { IncomingMessage, ServerResponse } from "node:http";
import type { Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import type { RequestEvent } from "../record/evidence.ts";
import type { Replacer } from "../secrets/replacer.ts";
import { GatewayFault } from "./fault.ts";
import { isHopHeader } from "./headers.ts";
import type { BodyReader } from "./refusals.ts";

// These flush modes accept an empty body, as after HEAD. HTTP's own framing shows a body that was cut short.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", (): Transform => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** Streams an answer to the client. With a filter it goes decompressed, filtered, and without trailers. */
export async function relay(
  answer: IncomingMessage,
  response: ServerResponse,
  event: RequestEvent,
  { filter, readBody }: { filter?: Replacer; readBody?: BodyReader },
): Promise<void> {
  event.status = answer.statusCode ?? 502;
  const decoders = filter === undefined ? [] : decodersFor(answer);
  const stale = ["transfer-encoding", ...(decoders.length > 0 ? ["content-encoding", "content-length"] : [])];
  const clean = filter?.bytes ?? String;
  const headers = answer.rawHeaders.flatMap((name, index, all) =>
    index % 2 === 1 || isHopHeader(name) || stale.includes(name.toLowerCase())
      ? []
      : [clean(name), clean(all[index + 1] ?? "")],
  );
  response.writeHead(event.status, clean(answer.statusMessage ?? ""), headers);
  // A client must see the start of an event stream before its first event. But many hang up at an error's status,
  // so that goes out with the start of the body, where the body may tell a refusal.
  if (event.status < 400 || readBody === undefined) response.flushHeaders();
  const stages = [answer, ...decoders, ...(filter === undefined ? [] : [filter.stream()])];
  const done = pipeline([...stages, response]);
  stages.at(-1)?.on("data", (chunk: Buffer) => {
    event.bytes_out += chunk.length;
    readBody?.(chunk);
  });
  await done;
}

/** The part of a client's Accept-Encoding that the gateway can look into. */
export function readableEncodings(accepted: string): string {
  return (
    listOf(accepted)
      .filter((name) => DECODERS.has(name))
      .join(", ") || "identity"
  );
}

function decodersFor({ headers }: IncomingMessage): Transform[] {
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
