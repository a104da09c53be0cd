import { join } from "node:path";
import { readTail } from "../base/read.ts";
import type { TrialRecord } from "../record/record.ts";
import type { AgentWork } from "./agent-work.ts";
import type { TrialResult } from "./result.ts";
import { errorOf, judgeStep, scoreOf } from "./step-outcome.ts";

export type Verdict = Pick<TrialRecord, "reward" | "rewards" | "error" | "limit" | "warnings">;

/** How a trial ended, as far as Harbor's files tell. Without an error there is always a reward. */
export function judgeTrial(dir: string, result: TrialResult, work: AgentWork[]): Verdict {
  const steps = work.map(judgeStep);
  const hasSteps = Boolean(result.step_results?.length);
  const error = (hasSteps ? errorOf(result) : undefined) ?? steps.find((step) => step.error)?.error ?? null;
  const rewards = result.verifier_result?.rewards ?? null;
  const warnings = steps.flatMap((step) => step.warnings);
  let reward = scoreOf(rewards) ?? (error ? null : 0);

  // Harbor averages only the steps that have a reward, so stopping early could otherwise score in full.
  const graded = steps.filter((step) => step.score !== null).length;
  const planned = hasSteps ? Math.max(plannedSteps(dir), steps.length) : graded;
  if (reward !== null && graded < planned) {
    reward = (Math.min(reward, 1) * graded) / planned;
    warnings.push(`Only ${graded} of ${planned} steps got a reward; the others count as 0.`);
  }
  return { reward, rewards, error, limit: steps.find((step) => step.limit)?.limit ?? null, warnings };
}

/** Of a trial's files, only its log says how many steps the task has. */
function plannedSteps(dir: string): number {
  return Number(readTail(join(dir, "trial.log"))?.match(/Starting step 1\/(\d+): /)?.[1] ?? 0);
}
