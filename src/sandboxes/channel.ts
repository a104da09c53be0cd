import type { ChildProcess } from "node:child_process";
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from "node:http2";
import { Duplex, Readable, type Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { type Operation, SESSION_OPTIONS, SESSION_WINDOW_BYTES } from "../guest/daemon/protocol.ts";

/** A process whose stdin and stdout are the daemon's. */
export type DaemonProcess = ChildProcess & { stdin: Writable; stdout: Readable; stderr: Readable };

interface DaemonCall {
  argument?: string;
  body?: string | Readable;
  signal?: AbortSignal;
}

export interface Channel {
  /** A two-way stream. */
  open(operation: Operation, argument?: string, signal?: AbortSignal): ClientHttp2Stream;
  /** Sends a request, and hands its answer to `read`. */
  call<T>(operation: Operation, call: DaemonCall, read: (answer: Readable) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** How long a daemon gets to exit by itself. */
const GRACE_MS = 2000;

export function openChannel(child: DaemonProcess): Channel {
  const transport = Duplex.from({ readable: child.stdout, writable: child.stdin });
  // Node would first shut down its own side, and crashes if a stream is closed while it does.
  transport.once("end", () => session.destroy());
  const session: ClientHttp2Session = connect("http://sandbox", {
    ...SESSION_OPTIONS,
    createConnection: () => transport,
  });
  session.once("connect", () => session.setLocalWindowSize(SESSION_WINDOW_BYTES));
  // Every failure of the transport ends in `ended`, which has the better explanation.
  for (const emitter of [transport, session, child.stdin]) emitter.on("error", () => {});

  let stopped = false;
  const ended = endOf(child).then((how) => {
    session.destroy();
    return new Error(stopped ? "The sandbox has been stopped." : `The sandbox ended unexpectedly (${how}).`);
  });
  session.once("close", () => {
    child.stdin.destroy();
    const timer = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
    ended.then(() => clearTimeout(timer));
  });

  const open: Channel["open"] = (operation, argument = "", signal = undefined) => {
    const path = `/${operation}?${encodeURIComponent(argument)}`;
    return session.request({ ":method": "POST", ":path": path }, { signal }).on("error", () => {});
  };
  return {
    open,
    async call(operation, { argument, body = "", signal }, read) {
      let stream: ClientHttp2Stream | undefined;
      try {
        stream = open(operation, argument, signal);
        if ((await send(stream, body)) !== 200) throw new Error(await text(stream));
        const result = await read(stream);
        // A stream that is cut short can end just as a whole one does.
        if (stream.rstCode) throw new Error("The sandbox broke off its answer.");
        return result;
      } catch (error) {
        stream?.destroy();
        throw session.destroyed || session.closed || transport.destroyed ? await ended : error;
      }
    },
    async close() {
      stopped = true;
      child.stdin.destroy();
      session.destroy();
      transport.destroy();
      await ended;
    },
  };
}

/** Resolves with the answer's status. */
function send(stream: ClientHttp2Stream, body: string | Readable): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    stream.once("response", (headers) => resolve(headers[":status"]));
    stream.once("error", reject).once("close", () => reject(new Error("The sandbox gave no answer.")));
    if (body instanceof Readable) body.once("error", reject).pipe(stream.once("close", () => body.destroy()));
    else stream.end(body);
  });
}

/** Resolves with the way in which the process ended, and the end of its error output. */
function endOf(child: DaemonProcess): Promise<string> {
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderr = (stderr + chunk).slice(-2000);
  });
  return new Promise((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.once("close", (code, signal) =>
      resolve([signal ?? `exit ${code}`, stderr.trim()].filter(Boolean).join(": ")),
    );
  });
}
