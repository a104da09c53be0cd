import { spawn } from "node:child_process";
import { once } from "node:events";
import type { CallEvent } from "../../record/evidence.ts";
import { RUNTIME_DIR } from "../layout.ts";

export type OpenCall = Omit<Extract<CallEvent, { type: "mcp" }>, "ms">;

/** A process that outlives the tap, even a killed one, to record the calls still open and to end the server. */
export interface Watchdog {
  /** Returns the function that takes the call back, once it is answered. */
  hold(call: OpenCall): () => void;
  finish(): Promise<unknown>;
}

export function startWatchdog(group: number): Watchdog {
  const child = spawn("bash", [`${RUNTIME_DIR}/shell/watchdog.sh`, String(group)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const exited = once(child, "exit");
  child.stdin.on("error", () => {});
  let serial = 0;
  return {
    hold(call: OpenCall): () => void {
      const key = serial++;
      child.stdin.write(`${key} ${call.at} ${JSON.stringify(call)}\n`);
      return () => child.stdin.write(`${key}\n`);
    },
    finish(): Promise<unknown> {
      child.stdin.end();
      return exited;
    },
  };
}
