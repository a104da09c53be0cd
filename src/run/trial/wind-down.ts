import type { Conductor } from "./conductor.ts";

/** What happens to a running trial, in seconds after an interrupt. */
export const AFTER_INTERRUPT = {
  /** An agent's finished work has been paid for, so its verifier gets a moment. Any other trial is cancelled at once. */
  cancel: 3,
  /** The owed scripts run and the sandboxes stop, without waiting any longer for Harbor to ask. */
  finish: 5,
  endScripts: 8,
  /** The trial is saved as it stands. */
  giveUp: 9,
};

export interface WindDown {
  /** Cancels Harbor's work. It never aborts once the verdict is in. */
  cancel: AbortSignal;
  /** Resolves when no more time is left to wait for anything. */
  givenUp: Promise<void>;
  close(): void;
}

/** Ends one trial after an interrupt, by ever stronger means. */
export function windDownOn(interrupt: AbortSignal, conductor: Conductor): WindDown {
  const controller = new AbortController();
  const timers: NodeJS.Timeout[] = [];
  const after = (seconds: number, act: () => void): number => timers.push(setTimeout(act, seconds * 1000));
  let giveUp = (): void => {};
  const begin = (): void => {
    after(conductor.agentDone ? AFTER_INTERRUPT.cancel : 0, () => conductor.judged || controller.abort());
    // Whoever waits for the trial meets the same failure.
    after(AFTER_INTERRUPT.finish, () => conductor.finish().catch(() => {}));
    after(AFTER_INTERRUPT.giveUp, giveUp);
  };
  interrupt.addEventListener("abort", begin);
  return {
    cancel: controller.signal,
    givenUp: new Promise((resolve) => {
      giveUp = resolve;
    }),
    close() {
      interrupt.removeEventListener("abort", begin);
      for (const timer of timers) clearTimeout(timer);
    },
  };
}
