import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { CALLS_PORT, LOOPBACK } from "../guest/layout.ts";
import type { Sandbox } from "../guest/sandbox.ts";

const MAX_BYTES: number = 128 * 2 ** 20;
const CUT = `The record of connector calls was cut at ${MAX_BYTES / 2 ** 20} MB.`;
const CATCH_UP_MS = 10_000;

/** The lines that a sandbox's taps and shims have sent. They are kept here, out of the agent's reach. */
export interface CallLog {
  /** Gives `run` a command for the sandbox, and resolves to all lines that were sent before that command ran. */
  upTo(run: (command: string) => Promise<unknown>): Promise<string>;
}

const logs = new WeakMap<Sandbox, CallLog>();

/** The log that has been opened for this sandbox, if one has. */
export function callLogOf(sandbox: Sandbox | undefined): CallLog | undefined {
  return sandbox && logs.get(sandbox);
}

export async function openCallLog(sandbox: Sandbox, warnings: string[]): Promise<CallLog> {
  const awaited = new Map<string, () => void>();
  let text = "";
  createInterface({ input: await sandbox.calls() })
    .on("error", () => {})
    .on("line", (line) => {
      if (awaited.has(line)) return awaited.get(line)?.();
      if (text.length < MAX_BYTES) text += `${line}\n`;
      else if (!warnings.includes(CUT)) warnings.push(CUT);
    });
  const log: CallLog = {
    async upTo(run) {
      const marker = randomUUID();
      const arrived = new Promise<void>((resolve) => awaited.set(marker, resolve));
      await run(`echo ${marker} >/dev/tcp/${LOOPBACK}/${CALLS_PORT}`);
      // On Docker the agent may have broken the shell that sends the marker.
      const timer = setTimeout(() => awaited.get(marker)?.(), CATCH_UP_MS);
      await arrived.finally(() => clearTimeout(timer));
      return text;
    },
  };
  logs.set(sandbox, log);
  return log;
}
