import type { Cause, ErrorCause, TrialRecord } from "../../record/record.ts";

const SERVER_FAULTS: (Cause | null | undefined)[] = ["app 5xx", "app rate limit", "app quota"];
const BEFORE_A_FAIR_START: ErrorCause[] = ["script", "probe", "tools missing"];
/** These say nothing of how far the trial came. */
const AT_ANY_TIME: ErrorCause[] = ["interrupted", "corrupt file"];

/** Why a trial did not pass. A record of an earlier version has no `cause`, but may show it in another field. */
export function causeOf({ cause, outcome, error, limit }: TrialRecord): Cause | null {
  if (cause !== undefined) return cause;
  if (error) return error.cause;
  if (outcome === "escaped") return "escape";
  if (outcome === "passed" || limit === null) return null;
  return limit === "refusal" ? limit : `${limit} limit`;
}

/** Where the record does not say, its error does. Some causes, such as a bad token, also strike after the agent has run. */
export function didNotStart({ started, error, seconds }: TrialRecord): boolean {
  if (typeof started === "boolean") return !started;
  if (error === null || AT_ANY_TIME.includes(error.cause)) return false;
  return BEFORE_A_FAIR_START.includes(error.cause) || seconds.agent === null;
}

/** The app answered with a 5xx, a 429 or a 402. */
export function metServerFault(trial: TrialRecord): boolean {
  return SERVER_FAULTS.includes(causeOf(trial));
}

export function failedOnServerFault(trial: TrialRecord): boolean {
  return trial.outcome === "failed" && metServerFault(trial);
}
