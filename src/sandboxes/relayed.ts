import type { ClientHttp2Stream } from "node:http2";
import { Duplex } from "node:stream";

/**
 * A relayed connection as a plain stream. An HTTP/2 stream cannot be handed out as it is: Node frees a batch of writes
 * before sending it if the last one is empty, and Node's own HTTP server ends its answers in just that way.
 */
export function relayedSocket(stream: ClientHttp2Stream): Duplex {
  const socket = new Duplex({
    read: () => void stream.resume(),
    writev: (writes, done) => void stream.write(Buffer.concat(writes.map(({ chunk }) => chunk)), done),
    final: (done) => void stream.end(done),
    destroy(error, done) {
      stream.destroy();
      done(error);
    },
  });
  stream.on("data", (chunk: Buffer) => socket.push(chunk) || stream.pause());
  stream.on("end", () => socket.push(null));
  stream.on("close", () => {
    // After an orderly end, what has arrived can still be read.
    if (stream.readableEnded && !socket.readableEnded) socket.once("end", () => socket.destroy());
    else socket.destroy();
  });
  // A process that hangs up in the middle of an answer must not bring down the run.
  return socket.on("error", () => {});
}
