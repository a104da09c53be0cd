import type { AgentWork } from "../harbor/agent-work.ts";
import type { HarnessLog } from "../harnesses/log.ts";
import type { Cause, Limit, TrialError } from "../record/record.ts";
import { clip, endingOf, errorOf } from "./exceptions.ts";

/** What ended the agent's work in one step. With an `error` it was outside the arm; otherwise the reward decides. */
export interface AgentEnding {
  error?: TrialError;
  /** The model was never offered the arm's tools. */
  unstarted?: boolean;
  limit?: Limit;
  cause?: Cause;
  warning?: string;
}

export interface AgentEvidence extends Pick<AgentWork, "exception_info" | "log"> {
  /** Something shows that the model answered at least once. */
  worked: boolean;
  /** The time limit is our default, and not one that the user chose. */
  defaultLimit: boolean;
  stoppedAt?: Limit;
}

type ModelFault = NonNullable<HarnessLog["modelFault"]>;

/** A provider's answers to what is in a request, such as an image that is too large. */
const REJECTIONS = [400, 413, 422];
/** Some providers also answer 400 for a bad key or an empty account. */
const ABOUT_ACCOUNT = /credit balance|usage limit|billing|quota|\bbudget\b|api.key/i;
/** These come as a 429, which is otherwise a rate limit, whatever it says of quotas. */
const SPENT_QUOTA = /insufficient_quota|usage_limit_reached|insufficient balance/i;
const DEFAULT_LIMIT: TrialError = {
  cause: "default time limit",
  message:
    "The agent reached the default time limit. To have that count as a failure, set [agent] timeout_sec in task.toml.",
  retryable: false,
};

export function agentEnding(step: AgentEvidence): AgentEnding {
  const { exception_info, log, worked } = step;
  const { lastError, modelFault } = log;
  const ending = exception_info ? endingOf(exception_info.exception_type) : undefined;
  const reported = ending?.type === "limit" ? ending.limit : log.limit;
  const limit = reported === "time" ? (step.stoppedAt ?? reported) : reported;
  const error = errorOf(step, lastError);
  if (error?.cause === "sandbox" || error?.cause === "interrupted") return { error, limit };

  if (limit === "time") {
    // Harnesses retry for minutes, so an outage or a bad key often ends as a timeout.
    if (modelFault && (modelFault.attempts > 1 || modelFault.waited)) return modelEnding(modelFault, worked);
    if (step.defaultLimit) return { error: DEFAULT_LIMIT };
  }
  if (limit) return { limit, cause: limit === "refusal" ? limit : `${limit} limit` };

  const crash = error?.cause === "verifier" ? undefined : error;
  // A harness may give up on its model and still exit with 0.
  if (modelFault && (crash || lastError)) return modelEnding(modelFault, worked, crash);
  if (!crash) return {};
  // An agent that runs in Harbor's own process raises the provider's answer.
  if (/^(BadRequest|UnprocessableEntity)Error$/.test(exception_info?.exception_type ?? "")) {
    return modelEnding({ attempts: 1, status: 400, message: crash.message }, worked);
  }
  // Harbor guesses at a provider's fault from words in the harness's whole output, where a tool may have said them.
  const isBadGuess = log.answered && !lastError;
  if (crash.cause !== "harness" && !isBadGuess) return { error: crash };
  if (!worked) return { error: crash, unstarted: true };
  return { cause: "harness", warning: `The harness died while the agent worked. ${clip(lastError ?? "")}`.trim() };
}

export function modelEnding({ status, message }: ModelFault, worked: boolean, harbors?: TrialError): AgentEnding {
  const isRejection = REJECTIONS.includes(status ?? 0);
  const isOfAccount = (isRejection && ABOUT_ACCOUNT.test(message)) || (status === 429 && SPENT_QUOTA.test(message));
  if ([401, 402, 403].includes(status ?? 0) || isOfAccount) {
    return {
      error: { cause: "model key", message: `The model's key was refused: ${clip(message)}`, retryable: false },
    };
  }
  // The first request was accepted, so what is rejected is what the agent or its tools have added since.
  if (isRejection && worked) {
    return { cause: "rejected request", warning: `The model's provider rejected a request: ${clip(message)}` };
  }
  // Harbor knows the words for a spent quota, which comes as a 429 too.
  if (harbors && (status === null ? harbors.cause !== "harness" : status === 429 && harbors.cause === "model key")) {
    return { error: harbors };
  }
  const retryable = status === null || status >= 500 || [408, 409, 429].includes(status);
  const error: TrialError = {
    cause: "model provider",
    message: `Requests to the model failed: ${clip(message)}`,
    retryable,
  };
  return { error, unstarted: isRejection };
}
