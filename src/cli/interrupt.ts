import { isatty } from "node:tty";
import { EXIT } from "../base/errors.ts";
import { GRACE_SECONDS } from "../trial/wind-down.ts";

/** Trials are given up well before this. It is for whatever else may hang. */
const FORCED_EXIT_MS = (20 + GRACE_SECONDS) * 1000;

export interface Interrupts {
  signal: AbortSignal;
  /** After this, the first Ctrl-C aborts `signal`. Before it no trial runs, so Ctrl-C exits at once. */
  allowTeardown(): void;
  /** Call it when all is printed. A sandbox that was given up ends with this process, and must not keep it alive. */
  exitIfInterrupted(): void;
}

export function watchInterrupts(say: (line: string) => void): Interrupts {
  const controller = new AbortController();
  let needsTeardown = false;
  let firstAt = 0;
  const onSignal = (): void => {
    // npm and the terminal each pass on one and the same Ctrl-C.
    if (Date.now() - firstAt < 250) return;
    if (!needsTeardown || controller.signal.aborted) process.exit(EXIT.interrupted);
    firstAt = Date.now();
    say("Interrupted: running teardowns and saving. Press Ctrl-C again to stop at once.");
    controller.abort();
    setTimeout(() => process.exit(EXIT.interrupted), FORCED_EXIT_MS).unref();
  };
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  // Node undoes what nohup asks for. A run that has no terminal has no reason to end with one.
  process.on("SIGHUP", [0, 1, 2].some(isatty) ? onSignal : () => {});
  return {
    signal: controller.signal,
    allowTeardown: () => {
      needsTeardown = true;
    },
    exitIfInterrupted: () => {
      if (controller.signal.aborted) process.stdout.write("", () => process.exit());
    },
  };
}
