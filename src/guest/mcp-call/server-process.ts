import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { lastLines } from "../../base/strings.ts";

export interface ServerProcess {
  child: ChildProcessWithoutNullStreams;
  /** Resolves to how the process ended. */
  ended: Promise<string>;
  /** The end of its standard error, and of what a client cannot read in its output. */
  log(): string;
  addToLog(text: string): void;
  close(): Promise<void>;
}

const STOP_MS = 2000;
const LOG = { characters: 8000, lines: 12 };

export function startServer(launcher: string): ServerProcess {
  const child = spawn(launcher);
  let log = "";
  const addToLog = (text: string): void => {
    log = (log + text).slice(-LOG.characters);
  };
  child.stderr.setEncoding("utf8").on("data", addToLog);
  child.stdin.on("error", () => {});
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`The server cannot start: ${error.message}`));
    child.on("close", (code, signal) => resolve(`The server exited with ${signal ?? `code ${code}`}.`));
  });
  return {
    child,
    ended,
    // Blank lines and stack frames would push out the line that says what went wrong.
    log: () => lastLines(log, LOG.lines, /^\s*$|^\s+at /),
    addToLog,
    async close() {
      child.stdin.end();
      child.kill();
      setTimeout(() => child.kill("SIGKILL"), STOP_MS).unref();
      await ended;
    },
  };
}
