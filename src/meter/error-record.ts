import { CorruptFileError } from "../base/read.ts";
import type { TrialError, TrialRecord } from "../record/record.ts";
import type { MeterContext } from "./context.ts";

/** The record of a trial that left nothing to measure. */
export function errorRecord(context: MeterContext, error: TrialError): TrialRecord {
  return {
    ...contextFields(context),
    outcome: "error",
    cause: error.cause,
    started: null,
    reward: null,
    rewards: null,
    error,
    limit: null,
    warnings: context.warnings,
    started_at: null,
    finished_at: null,
    seconds: { setup: null, agent: null, verifier: null, total: null },
    usage: {
      input_tokens: null,
      cached_tokens: null,
      output_tokens: null,
      cost_usd: null,
      cost_estimated: false,
      turns: null,
    },
    evidence: "none",
    apps: [],
    escapes: [],
    agent_version: null,
  };
}

type ContextFields = MeterContext["label"] &
  Pick<TrialRecord, "identity" | "attempt" | "marked_guessable" | "settings" | "grading">;

export function contextFields({
  label,
  identity,
  attempt,
  guessable,
  settings,
  observed,
}: MeterContext): ContextFields {
  return { ...label, identity, attempt, marked_guessable: guessable, settings, grading: observed?.grading };
}

export function unfinished(missingFile: string): TrialError {
  return { cause: "interrupted", message: `The trial did not finish: ${missingFile} is missing.`, retryable: true };
}

/** Anything but a corrupt file is a bug, and is thrown on. */
export function corruption(error: unknown): TrialError {
  if (!(error instanceof CorruptFileError)) throw error;
  return { cause: "corrupt file", message: error.message, retryable: true };
}
