// What a short task's generated folder tells the program that grades or solves it.
import type { Expected } from "../../base/match.ts";
import type { CallRules, ToolCall } from "../../project/suite-schema.ts";

export const GRADING_SPEC = "grading.json";
export const SOLUTION_SPEC = "solution.json";
/** Gives a check the agent's answer. */
export const ANSWER_VARIABLE = "CONNECTOR_EVALS_ANSWER";

/** Texts still have their placeholders. Scripts are named by their paths from this file. */
export interface GradingSpec {
  expect?: Expected | { number: string; within?: number };
  truth?: string;
  check?: { script: string; text: string };
  rubric?: { sentence: string; judge: string };
  /** Only the meter needs these. They are here so that an edit of them grades and meters the trial again. */
  calls?: CallRules;
}

/** By kind of connector, or under `any`: a script, or tool calls. */
export type SolutionSpec = Record<string, string | ToolCall[]>;

/** `kind` is the one that all the task's apps share in an arm, if they do. */
export function solutionFor<Steps>(byKind: Record<string, Steps | undefined>, kind = ""): Steps | undefined {
  return byKind.any ?? byKind[kind] ?? (kind === "mcpc" ? byKind.mcp : undefined);
}
