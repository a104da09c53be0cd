import { once } from "node:events";
import type { ServerHttp2Stream } from "node:http2";
import { createServer } from "node:net";
import { CALLS_PORT, LOOPBACK } from "../layout.ts";

const MAX_LINE: number = 1 << 20;

/** Passes on each line that a tap or shim sends. It is then out of the sandbox, where nothing can take it back. */
export async function streamCalls(stream: ServerHttp2Stream): Promise<void> {
  const server = createServer((socket) => {
    let begun = "";
    socket.on("error", () => {}).setEncoding("utf8");
    socket.on("data", (text: string) => {
      const end = text.lastIndexOf("\n") + 1;
      // Whole lines only, so that two senders' are never mixed.
      if (end > 0 && stream.writable) stream.write(begun + text.slice(0, end));
      begun = end > 0 ? text.slice(end) : begun + text;
      if (begun.length > MAX_LINE) socket.destroy();
    });
  });
  await once(server.listen(CALLS_PORT, LOOPBACK), "listening");
  stream.resume().respond();
}
