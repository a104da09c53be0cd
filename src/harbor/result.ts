import { basename, join } from "node:path";
import { z } from "zod";
import { sumOfKnown } from "../base/collections.ts";
import { readJson, readTail } from "../base/read.ts";
import type { TrialRecord } from "../record/record.ts";

export const RESULT_FILE = "result.json";

const text = z.string().nullish();
const amount = z.number().nonnegative().nullish();
const timing = z.object({ started_at: text, finished_at: text });

const agentConfig = z.object({
  name: text,
  import_path: text,
  model_name: text,
  mcp_servers: z.array(z.object({ name: z.string() })).nullish(),
  skills: z.array(z.unknown()).nullish(),
});

/** What we read of a trial's config (`task`, `agent`) or a job's (`agents`). */
export const harborConfigSchema = z.object({
  task: z.object({ path: text, name: text }).nullish(),
  agent: agentConfig.nullish(),
  agents: z.array(agentConfig).nullish(),
  verifier: z.object({ env: z.record(z.string(), z.string()).nullish() }).nullish(),
});

const stepSchema = z.object({
  agent_result: z
    .object({ n_input_tokens: amount, n_cache_tokens: amount, n_output_tokens: amount, cost_usd: amount })
    .nullish(),
  verifier_result: z.object({ rewards: z.record(z.string(), z.number()).nullish() }).nullish(),
  exception_info: z.object({ exception_type: z.string(), exception_message: z.string().default("") }).nullish(),
  agent_execution: timing.nullish(),
  verifier: timing.nullish(),
});

const resultSchema = stepSchema.extend({
  ...timing.shape,
  task_name: z.string(),
  config: harborConfigSchema.nullish(),
  agent_info: z.object({ name: text, version: text, model_info: z.object({ name: text }).nullish() }).nullish(),
  step_results: z.array(stepSchema.extend({ step_name: z.string() })).nullish(),
});

export type HarborConfig = z.output<typeof harborConfigSchema>;
export type TrialResult = z.output<typeof resultSchema>;
/** `dir` holds the step's agent/ and verifier/ folders. */
export type Step = z.output<typeof stepSchema> & { dir: string; step_name?: string };

export function readResult(dir: string): TrialResult | undefined {
  return readJson(join(dir, RESULT_FILE), resultSchema);
}

/** The steps that ran. A task without steps is its own only step. */
export function stepsOf(dir: string, result: TrialResult): Step[] {
  if (!result.step_results?.length) return [{ ...result, dir }];
  return result.step_results.map((step) => ({ ...step, dir: join(dir, "steps", basename(step.step_name)) }));
}

/** Of a trial's files, only its log says how many steps the task has. */
export function readPlannedSteps(dir: string): number {
  return Number(readTail(join(dir, "trial.log"))?.match(/Starting step 1\/(\d+): /)?.[1] ?? 0);
}

export function secondsOf(result: TrialResult, steps: Step[]): TrialRecord["seconds"] {
  return {
    // Scripts and probes run in hooks, which Harbor's own set-up timings leave out.
    setup: elapsed({ started_at: result.started_at, finished_at: steps[0]?.agent_execution?.started_at }),
    agent: sumOfKnown(steps.map((step) => elapsed(step.agent_execution))),
    verifier: sumOfKnown(steps.map((step) => elapsed(step.verifier))),
    total: elapsed(result),
  };
}

function elapsed(span: z.output<typeof timing> | null | undefined): number | null {
  const ms = instant(span?.finished_at) - instant(span?.started_at);
  return ms >= 0 ? ms / 1000 : null;
}

/** A time without a zone is read as UTC, so that a report is the same on every machine. */
function instant(time: string | null | undefined): number {
  return time ? Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(time) ? time : `${time}Z`) : Number.NaN;
}
