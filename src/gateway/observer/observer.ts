import type { IncomingMessage } from "node:http";

/** Reads one request and its answer as they stream past, and changes neither. */
export interface Observer {
  sent(chunk: Buffer): void;
  /** Returns whether it needs the body to tell what the answer means. */
  answered(answer: Pick<IncomingMessage, "statusCode" | "headers">): boolean;
  /** A chunk as the client gets it: from an app, that is decompressed and without secrets. */
  received(chunk: Buffer): void;
}
