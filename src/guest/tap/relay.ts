import { once } from "node:events";
import type { Readable, Transform, Writable } from "node:stream";

interface Relay {
  /** Reads what is left without waiting for the client. Resolves when no process holds the stream any more. */
  drain(): Promise<unknown>;
  /** Resolves when everything read so far has been handed to the client. */
  close(): Promise<void>;
}

/** Carries one of the server's streams through a filter to the client. */
export function relayOutput(source: Readable, filter: Transform, target: Writable): Relay {
  const closed = new Promise((resolve) => source.once("close", resolve));
  // The client has stopped reading, and the server finds that out as it would with no tap.
  target.on("error", () => {
    source.destroy();
    filter.resume();
  });
  source.pipe(filter, { end: false }).pipe(target, { end: false });
  return {
    drain(): Promise<unknown> {
      source.unpipe(filter);
      source.on("data", (chunk) => filter.write(chunk)).resume();
      return closed;
    },
    async close(): Promise<void> {
      source.removeAllListeners("data").destroy();
      await once(filter.end(), "end");
      await new Promise((resolve) => target.write("", resolve));
    },
  };
}
