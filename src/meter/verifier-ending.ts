import { distinct, sum } from "../base/collections.ts";
import type { Step } from "../harbor/result.ts";
import type { Grading } from "../harbor/verifier.ts";
import type { RequestEvent } from "../record/evidence.ts";
import type { Cause, TrialError } from "../record/record.ts";
import { clip } from "./exceptions.ts";
import { doubtsOfReward, scoreOf, unreadableReward } from "./reward.ts";

/** Whether one step was graded. With an `error` it was not; otherwise a missing reward counts as 0. */
export interface VerifierEnding {
  error?: TrialError;
  cause?: Cause;
  warnings?: string[];
}

export interface VerifierEvidence extends Pick<Step, "verifier_result" | "exception_info">, Grading {
  timedOut: boolean;
  seconds: number | null;
  /** The verifier's own. Undefined where there was no gateway. */
  requests: RequestEvent[] | undefined;
}

export function verifierEnding(step: VerifierEvidence): VerifierEnding {
  const { verifier_result, fault, output, requests } = step;
  const unreadable = unreadableReward(verifier_result?.rewards);
  if (unreadable) return verifierError(unreadable);
  const score = scoreOf(verifier_result?.rewards);
  const warnings = doubtsOfReward(verifier_result?.rewards);
  if (score !== null && score >= 1) return { warnings };

  if (fault?.cause === "answer") return { cause: "check raised", warnings };
  if (fault) {
    return verifierError(
      `The verifier could not check the answer. ${clip(fault.message)}`,
      fault.cause === "unreachable",
    );
  }
  if (score !== null) return { warnings: [...warnings, ...unreachedHosts(requests ?? [])] };
  if (step.timedOut) return afterTimeout(step);
  return verifierError(
    `The verifier gave no reward. ${clip(output.trim() || (step.exception_info?.exception_message ?? ""))}`,
  );
}

/** An agent can leave a pipe for an answer, or code that never ends. Only a wait for the network is surely not its doing. */
function afterTimeout({ requests, seconds }: VerifierEvidence): VerifierEnding {
  const fix = "If it needs more time, raise [verifier] timeout_sec in task.toml.";
  if (requests === undefined) return verifierError(`The verifier timed out. ${fix}`);
  const waited = sum(requests.map(({ ms }) => ms)) / 1000;
  if (requests.some(({ fault }) => fault !== null) || waited > (seconds ?? 0) / 2) {
    return verifierError(`The verifier timed out while it waited for ${hostsOf(requests)}. ${fix}`);
  }
  return { cause: "verifier timeout", warnings: [`The verifier timed out on what the agent left. ${fix}`] };
}

/** A test.sh may hide the output of an install that failed. An app's hosts are judged elsewhere. */
function unreachedHosts(requests: RequestEvent[]): string[] {
  const failed = requests.filter(({ app, fault }) => app === null && fault !== null);
  return failed.length === 0 ? [] : [`The verifier could not reach ${hostsOf(failed)}. Check that it ran its tests.`];
}

function hostsOf(requests: RequestEvent[]): string {
  return distinct(requests.map(({ host }) => host)).join(", ");
}

function verifierError(message: string, retryable = false): VerifierEnding {
  return { error: { cause: "verifier", message: message.trim(), retryable } };
}
