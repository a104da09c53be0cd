import type { Limit, TrialError } from "../record/record.ts";

type StopReason = { error: TrialError; limit?: undefined } | { limit: Limit; error?: undefined };

/** Ends one trial's agent early. The first reason holds, except that an error also ends what a limit leaves running. */
export class TrialStop {
  reason: StopReason | undefined;
  readonly #cancel = new AbortController();
  readonly #limit = new AbortController();
  /** Aborts when the whole trial is to end. */
  readonly cancel: AbortSignal = this.#cancel.signal;
  /** Aborts when the agent is to end, and its work is to be judged. */
  readonly limited: AbortSignal = this.#limit.signal;

  /** No verifier runs, and the trial is recorded as this error. */
  withError(error: TrialError): void {
    if (this.reason?.error === undefined) this.reason = { error };
    this.#cancel.abort();
  }

  /** As at its time limit: the verifier runs, and the reward decides. */
  atLimit(limit: Limit): void {
    this.reason ??= { limit };
    this.#limit.abort();
  }
}
