import { wasAnswered } from "../meter/provider-faults.ts";
import type { ModelCallEvent } from "../record/model-calls.ts";

/** Longer than a rate limit's minute. Once work is paid for, longer than the harnesses that give up by themselves try. */
const PATIENCE_MS = { unpaid: 60_000, paid: 240_000 };
/** A login is renewed after one refusal, so even a lasting fault gets a few attempts. */
const FEWEST_ATTEMPTS = 4;
/** For a harness that does not wait between attempts. */
const MOST_ATTEMPTS = 40;

type Attempt = Pick<ModelCallEvent, "at" | "ms" | "acts" | "error" | "complete" | "tokens">;

/**
 * Takes each of an agent's calls as it ends, and returns the number of attempts once it is time to stop. `lasting`:
 * waiting cannot mend this call's fault.
 */
export function createRetryWatch(): (call: Attempt, lasting: boolean) => number | undefined {
  let streak: Attempt[] = [];
  let paid = false;
  return (call, lasting) => {
    const last = streak.at(-1);
    if (!call.error) {
      // A side call that works says nothing of the call that does not.
      if (wasAnswered(call) && (call.acts || !last?.acts)) streak = [];
      paid ||= wasAnswered(call);
      return undefined;
    }
    // Subagents fail side by side, which is no retry. And a script's own calls must not end the agent's trial.
    if ((last && call.at < last.at + last.ms) || (lasting && !call.acts)) return undefined;
    streak.push(call);
    const waited = call.at + call.ms - (streak[0]?.at ?? 0) >= PATIENCE_MS[paid ? "paid" : "unpaid"];
    const own = streak.filter(({ acts }) => acts).length;
    const isEndless =
      own >= (lasting ? FEWEST_ATTEMPTS : MOST_ATTEMPTS) || (waited && streak.length >= FEWEST_ATTEMPTS);
    return isEndless ? streak.length : undefined;
  };
}
