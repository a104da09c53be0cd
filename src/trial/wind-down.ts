import { once } from "node:events";
import { isFree } from "../plan/trials.ts";
import type { TrialContext } from "./context.ts";
import type { TrialHooks } from "./hooks.ts";

/** What happens to a running trial, in seconds after an interrupt. */
const AFTER_INTERRUPT = {
  /** A finished agent's verifier gets a moment. Any other trial is cancelled at once. */
  cancel: 3,
  /** The owed scripts run and the sandboxes stop, without waiting any longer for Harbor to ask. */
  finish: 5,
  endScripts: 8,
  /** The trial is saved as it stands. */
  giveUp: 9,
};

/** What a trial gets on top of those times if its agent's finished work has been paid for. */
export const GRACE_SECONDS = 27;

interface WindDown {
  /** Cancels Harbor's work. It never aborts once the verdict is in. */
  cancel: AbortSignal;
  /** Resolves when no more time is left to wait for anything. */
  givenUp: Promise<unknown>;
  close(): void;
}

/** Ends one trial after an interrupt, by ever stronger means. */
export function windDownOn({ services, label, deadline }: TrialContext, hooks: TrialHooks): WindDown {
  const { interrupt, say } = services;
  const controller = new AbortController();
  const timers: NodeJS.Timeout[] = [];
  const after = (seconds: number, act: () => void): number => timers.push(setTimeout(act, seconds * 1000));
  const outOfTime = new AbortController();
  const begin = (): void => {
    const grace = hooks.agentDone && !hooks.judged && !isFree(label) ? GRACE_SECONDS : 0;
    const waiting = `Waiting up to ${grace} s for the verdict on ${label.task} (${label.arm}), which is paid for. A second Ctrl-C stops at once.`;
    if (grace > 0) after(AFTER_INTERRUPT.cancel, () => hooks.judged || say(waiting));
    after(hooks.agentDone ? grace + AFTER_INTERRUPT.cancel : 0, () => hooks.judged || controller.abort());
    // Whoever waits for the trial meets the same failure.
    after(grace + AFTER_INTERRUPT.finish, () => hooks.finish().catch(() => {}));
    after(grace + AFTER_INTERRUPT.endScripts, () => deadline.abort());
    after(grace + AFTER_INTERRUPT.giveUp, () => {
      services.gaveUpOnTrial = true;
      outOfTime.abort();
    });
  };
  interrupt.addEventListener("abort", begin);
  return {
    cancel: controller.signal,
    givenUp: once(outOfTime.signal, "abort"),
    close() {
      interrupt.removeEventListener("abort", begin);
      for (const timer of timers) clearTimeout(timer);
    },
  };
}
