import { spawn } from "node:child_process";
import { isJSONRPCResponse, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import { lastLines } from "../../base/strings.ts";
import { type Message, messageReader } from "../messages.ts";

/** A server's process. The SDK's own class cuts a result off at 10 MB, starts a server twice, and drops its exit code. */
export interface ServerProcess extends Transport {
  /** By these two the SDK knows stdio, where a server that ignores the newest handshake is an old one. */
  pid: number | undefined;
  stderr: null;
  /** Resolves to how the process ended. */
  ended: Promise<string>;
  /** The end of its standard error, and of what a client cannot read in its output. */
  log(): string;
}

const STOP_MS = 2000;
const LOG = { characters: 8000, lines: 12 };
const QUOTED_CHARACTERS = 300;
const PARSE_ERROR = -32700;

export function startServer(launcher: string): ServerProcess {
  const child = spawn(launcher);
  let log = "";
  const addToLog = (text: string): void => {
    log = (log + text).slice(-LOG.characters);
  };
  // The SDK drops an answer that it cannot read, and its request would wait for ever.
  const receive = (message: Message): void => {
    const { id, method } = message;
    if (method !== undefined || (id !== undefined && isJSONRPCResponse(message))) {
      server.onmessage?.(message as JSONRPCMessage);
    } else if (typeof id === "string" || typeof id === "number") {
      const error = { code: PARSE_ERROR, message: `The answer is not valid JSON-RPC: ${quoted(message)}` };
      server.onmessage?.({ jsonrpc: "2.0", id, error });
    } else {
      // It fails no request, since many servers answer a notification with such an error.
      addToLog(`${quoted(message)}\n`);
    }
  };
  child.stderr.setEncoding("utf8").on("data", addToLog);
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
      const read = messageReader(receive, (line) => addToLog(`${line}\n`));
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

/** The start of what a server sent, for an error. */
export function quoted(value: unknown): string {
  const json = JSON.stringify(value);
  return json.length > QUOTED_CHARACTERS ? `${json.slice(0, QUOTED_CHARACTERS)}…` : json;
}
