import type { AgentWork } from "../harbor/agent-work.ts";
import type { Grading } from "../harbor/verifier.ts";
import type { HarnessLog } from "../harnesses/log.ts";
import type { Limit, TrialError } from "../record/record.ts";
import { endingOf } from "./exceptions.ts";

export type StepEvidence = Pick<AgentWork, "verifier_result" | "exception_info" | "log"> & Grading;

export interface StepOutcome {
  error?: TrialError;
  limit?: Limit;
  /** Null where the verifier gave no reward. */
  score: number | null;
  warnings: string[];
}

export function judgeStep(step: StepEvidence): StepOutcome {
  const score = scoreOf(step.verifier_result?.rewards);
  const ending = step.exception_info ? endingOf(step.exception_info.exception_type) : undefined;
  const limit = ending?.type === "limit" ? ending.limit : step.log.limit;
  const { exitCode, output, fault } = step;
  const outcome = { score, limit, warnings: exitCode ? [`The solution exited with code ${exitCode}.`] : [] };

  const { lastError, modelFault } = step.log;
  // Harnesses retry for minutes, so an outage or a bad key often ends as a timeout.
  if (limit === "time" && modelFault && modelFault.attempts > 1) {
    return { ...outcome, limit: undefined, error: modelError(modelFault) };
  }
  const error = errorOf(step, lastError);
  // Harbor guesses these from words in opencode's whole output, where a tool may have said "not logged in".
  const isGuess = ["harness", "model provider", ...(step.log.limit ? ["model key"] : [])].includes(error?.cause ?? "");
  if (error && !isGuess) return { ...outcome, error };
  if (error && !limit) {
    const knowsMore = modelFault && (modelFault.status !== null || error.cause === "harness");
    return { ...outcome, error: knowsMore ? modelError(modelFault) : error };
  }
  if (score !== null && score >= 1) return outcome;

  if (fault ? fault.cause === "answer" : score !== null) return outcome;
  const detail = fault?.message ?? (output.trim() || step.exception_info?.exception_message);
  const message = `The verifier ${fault ? "could not check the answer" : "gave no reward"}. ${clip(detail ?? "")}`;
  return {
    ...outcome,
    error: { cause: "verifier", message: message.trim(), retryable: fault?.cause === "unreachable" },
  };
}

function modelError({ status, message }: NonNullable<HarnessLog["modelFault"]>): TrialError {
  if (status !== null && [401, 402, 403].includes(status)) {
    return { cause: "model key", message: `The model's key was refused: ${clip(message)}`, retryable: false };
  }
  const retryable = status === null || status >= 500 || [408, 409, 429].includes(status);
  return { cause: "model provider", message: `Requests to the model failed: ${clip(message)}`, retryable };
}

/** The error that an exception stands for, if it stands for one. */
export function errorOf(
  { exception_info }: Pick<StepEvidence, "exception_info">,
  detail?: string,
): TrialError | undefined {
  if (!exception_info) return undefined;
  const { exception_type, exception_message } = exception_info;
  const ending = endingOf(exception_type);
  if (ending.type !== "error") return undefined;
  const message = `${exception_type}: ${clip(detail ?? exception_message)}`;
  return { cause: ending.cause, message, retryable: ending.retryable };
}

/** `reward`, or else the mean of the named scores, each capped so that it is full only when all of them are. */
export function scoreOf(rewards: Record<string, number> | null | undefined): number | null {
  const scores = Object.values(rewards ?? {});
  if (scores.length === 0) return null;
  return rewards?.reward ?? scores.reduce((sum, score) => sum + Math.min(score, 1), 0) / scores.length;
}

function clip(text: string): string {
  return text.length > 600 ? `${text.slice(0, 200)} … ${text.slice(-400)}` : text;
}
