import { constants, type IncomingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import { messageOf } from "../../base/errors.ts";
import { streamCalls } from "./calls.ts";
import { markFiles } from "./changes.ts";
import { endWork, markProcesses } from "./end-work.ts";
import { exec } from "./exec.ts";
import type { Operation } from "./protocol.ts";
import { accept, listen } from "./relay.ts";
import { restore } from "./restore.ts";
import { offer, reach, running } from "./servers.ts";
import { sendSnapshot } from "./snapshot.ts";
import { getDir, getFile, listFiles, putDir, putFile, putFiles } from "./transfer.ts";

/** A handler that has not responded when it resolves is answered with its result, as JSON. */
type Handler = (stream: ServerHttp2Stream, argument: string) => Promise<unknown>;

const HANDLERS: Record<Operation, Handler> = {
  ping: async () => {},
  exec,
  "write-files": putFiles,
  "put-file": putFile,
  "get-file": getFile,
  "put-dir": putDir,
  "get-dir": getDir,
  "list-files": listFiles,
  listen,
  accept,
  calls: streamCalls,
  async mark() {
    markFiles();
    markProcesses();
  },
  "end-work": endWork,
  snapshot: sendSnapshot,
  restore,
  running,
  reach,
  offer,
};

export async function serve(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
  // A cancelled request is no fault, and handlers see it as the stream's close.
  stream.on("error", () => {});
  const [operation, argument = ""] = String(headers[":path"]).slice(1).split("?");
  try {
    const result = await HANDLERS[operation as Operation](stream, decodeURIComponent(argument));
    if (!stream.headersSent) reply(stream, 200, JSON.stringify(result ?? null));
  } catch (error) {
    if (stream.headersSent) stream.close(constants.NGHTTP2_INTERNAL_ERROR);
    else reply(stream, 500, messageOf(error));
  }
}

function reply(stream: ServerHttp2Stream, status: number, body: string): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond({ ":status": status });
  stream.resume().end(body);
}
