import type { IncomingMessage } from "node:http";
import { StringDecoder } from "node:string_decoder";
import zlib from "node:zlib";
import { createParser } from "eventsource-parser";

/** More than any provider takes in one request, or sends in one answer. */
const MAX_BYTES = 128 * 2 ** 20;

type Decompress = (bytes: Buffer, options: { maxOutputLength: number }) => Buffer;

const DECOMPRESSORS: Record<string, Decompress | undefined> = {
  identity: (bytes) => bytes,
  gzip: zlib.unzipSync,
  deflate: zlib.unzipSync,
  br: zlib.brotliDecompressSync,
  // From Node 22.15 on.
  zstd: (zlib as { zstdDecompressSync?: Decompress }).zstdDecompressSync,
};

export interface RequestBody {
  /** Resolves when the client has sent all of it, or has hung up. */
  arrived: Promise<void>;
  /** Undefined until it has arrived, and where it is no JSON. */
  json(): unknown;
}

/** Keeps a request's body as it streams past, and does no work on it until it is asked for. */
export function keepBody(request: IncomingMessage): RequestBody {
  const chunks: Buffer[] = [];
  let size = 0;
  let parsed: { value: unknown } | undefined;
  request.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_BYTES) request.destroy();
    else chunks.push(chunk);
  });
  function parse(): unknown {
    const decompress = DECOMPRESSORS[request.headers["content-encoding"]?.toLowerCase() ?? "identity"];
    try {
      return JSON.parse(String(decompress?.(Buffer.concat(chunks), { maxOutputLength: MAX_BYTES })));
    } catch {
      return undefined;
    }
  }
  return {
    arrived: new Promise((resolve) => request.once("end", resolve).once("close", resolve)),
    json() {
      if (request.readableEnded) parsed ??= { value: parse() };
      return parsed?.value;
    },
  };
}

/** Splits an answer into events. It goes by the body, since some servers name no Content-Type or a wrong one. */
export function createEventReader(onEvent: (data: unknown) => void): { push(chunk: Buffer): void; end(): void } {
  const decoder = new StringDecoder();
  /** The body so far, unless it has turned out to be a stream of events. */
  let whole: string | undefined = "";
  let size = 0;
  const parser = createParser({
    onEvent({ data }) {
      whole = undefined;
      if (data !== "[DONE]") onEvent(jsonOrText(data));
    },
  });
  return {
    push(chunk) {
      size += chunk.length;
      if (size > MAX_BYTES) return;
      const text = decoder.write(chunk);
      if (whole !== undefined) whole += text;
      parser.feed(text);
    },
    end() {
      // A server may leave out the blank line after its last event.
      parser.feed("\n\n");
      if (whole?.trim()) for (const data of [jsonOrText(whole)].flat()) onEvent(data);
    },
  };
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
