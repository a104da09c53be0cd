import { spawn } from "node:child_process";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { lastLines } from "../../base/strings.ts";
import { messageReader } from "../messages.ts";

/** A server's process. The SDK's own class cuts a result off at 10 MB, starts a server twice, and drops its exit code. */
export interface ServerProcess extends Transport {
  /** By these two the SDK knows stdio, where a server that ignores the newest handshake is an old one. */
  pid: number | undefined;
  stderr: null;
  /** Resolves to how the process ended. */
  ended: Promise<string>;
  /** The end of its standard error. */
  log(): string;
}

const STOP_MS = 2000;
const LOG = { characters: 8000, lines: 12 };

export function startServer(launcher: string): ServerProcess {
  const child = spawn(launcher);
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    log = (log + text).slice(-LOG.characters);
  });
  child.stdin.on("error", () => {});
  const server: ServerProcess = {
    pid: child.pid,
    stderr: null,
    ended: new Promise((resolve) => {
      child.on("error", (error) => resolve(`The server cannot start: ${error.message}`));
      child.on("close", (code, signal) => resolve(`The server exited with ${signal ?? `code ${code}`}.`));
    }),
    // Blank lines and stack frames would push out the line that says what went wrong.
    log: () => lastLines(log, LOG.lines, /^\s*$|^\s+at /),
    async start() {
      const read = messageReader((message) => server.onmessage?.(message as JSONRPCMessage));
      child.stdout.on("data", read);
      void server.ended.then(() => server.onclose?.());
    },
    async send(message) {
      child.stdin.write(`${JSON.stringify(message)}\n`);
    },
    async close() {
      child.stdin.end();
      child.kill();
      setTimeout(() => child.kill("SIGKILL"), STOP_MS).unref();
      await server.ended;
    },
  };
  return server;
}
