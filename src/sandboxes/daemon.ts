import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { z } from "zod";
import type { WireConnection, WireExec, WireFile } from "../guest/daemon/protocol.ts";
import { RUNTIME_DIR } from "../guest/layout.ts";
import type { ExecRequest, ExecResult, Outbound, Redirects, Sandbox } from "../guest/sandbox.ts";
import { type Channel, type DaemonProcess, openChannel } from "./channel.ts";
import { relayedSocket } from "./relayed.ts";
import { downloadDir, downloadFile, uploadDir, uploadFile } from "./transfer.ts";

/** The daemon's program. Commands inherit the environment and the working folder that it is started with. */
export const DAEMON_FILE = `${RUNTIME_DIR}/daemon.cjs`;

// The daemon lives beside the agent, so what it says is checked.
const resultSchema: z.ZodType<ExecResult> = z.object({ code: z.int(), stdout: z.string(), stderr: z.string() });
const connectionSchema: z.ZodType<WireConnection> = z.object({
  id: z.string(),
  port: z.int(),
  tags: z.array(z.string()).nullable(),
});

/** The sandbox in which `child` runs the daemon. Resolves once the daemon answers. */
export async function connectDaemon(child: DaemonProcess): Promise<Sandbox> {
  const channel = openChannel(child);
  await channel.call("ping", {}, json);
  return {
    exec: (request) => exec(channel, request),
    async writeFiles(files) {
      const wire = files.map(
        ({ path, content, executable }): WireFile => ({
          path,
          executable,
          base64: Buffer.from(content).toString("base64"),
        }),
      );
      await channel.call("write-files", { body: JSON.stringify(wire) }, json);
    },
    uploadFile: (source, target) => uploadFile(channel, source, target),
    uploadDir: (source, target) => uploadDir(channel, source, target),
    downloadFile: (source, target) => downloadFile(channel, source, target),
    downloadDir: (source, target) => downloadDir(channel, source, target),
    listen: (redirects, accept) => listen(channel, redirects, accept),
    stop: channel.close,
  };
}

async function exec(channel: Channel, { timeoutSec, signal, ...request }: ExecRequest): Promise<ExecResult> {
  signal?.throwIfAborted();
  const cancel = new AbortController();
  const abort = (): void => cancel.abort(signal?.reason);
  const timeOut = (): void =>
    cancel.abort(new DOMException(`Command timed out after ${timeoutSec} seconds`, "TimeoutError"));
  const timer = timeoutSec ? setTimeout(timeOut, Math.min(timeoutSec * 1000, 2 ** 31 - 1)) : undefined;
  signal?.addEventListener("abort", abort);
  try {
    const body = JSON.stringify(request satisfies WireExec);
    return resultSchema.parse(await channel.call("exec", { body, signal: cancel.signal }, json));
  } catch (error) {
    throw cancel.signal.aborted ? cancel.signal.reason : error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

function listen(channel: Channel, redirects: Redirects, accept: (connection: Outbound) => void): Promise<void> {
  return channel.call("listen", { body: JSON.stringify(redirects) }, async (input) => {
    const lines = createInterface({ input }).on("error", () => {});
    lines.on("line", (line) => {
      try {
        const { id, port, tags } = connectionSchema.parse(JSON.parse(line));
        accept({ socket: relayedSocket(channel.open("accept", id)), port, tags });
      } catch {
        // The sandbox is ending, or its daemon has been tampered with. Either way, calls now say that it has ended.
        channel.close();
      }
    });
  });
}
