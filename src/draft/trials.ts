import { join } from "node:path";
import { subfolders } from "../base/folder.ts";
import { readTail } from "../base/read.ts";
import { planRun } from "../plan/plan.ts";
import { prepareRun } from "../prepare/prepare.ts";
import type { Config } from "../project/config-schema.ts";
import type { Study } from "../project/study.ts";
import type { RequestEvent } from "../record/evidence.ts";
import type { StoredTrial } from "../record/record.ts";
import { executeRun } from "../run/run.ts";
import { costOf, readHistory, readTrials, recoverIncoming } from "../store/store.ts";
import type { Drafting } from "./model.ts";

export type StepName = "connect" | "explore" | "prove" | "guess";

export interface Step extends Pick<Study, "tasks" | "readOnly"> {
  name: StepName;
  connectors: string[];
  /** In place of the draft's own. */
  settings?: Partial<Config>;
}

export const ORACLE: Partial<Config> = { agents: [{ name: "oracle" }], max_cost_usd: undefined };

/** Runs one step of a draft as an ordinary run, in the draft's folder. */
export async function runStep(drafting: Drafting, step: Step): Promise<StoredTrial[]> {
  const { interrupt, progress } = drafting;
  const left = step.settings?.max_cost_usd;
  if (step.tasks.length === 0 || interrupt.aborted || (left !== undefined && left <= 0)) return [];
  const study = studyOf(drafting, step);
  const prepared = await prepareRun(study, planRun(study));
  const options = { mode: "fresh", rerun: false, progress, confirm: async () => true, interrupt } as const;
  return (await executeRun(prepared, options)).trials;
}

export function studyOf({ study, dir }: Drafting, { name, tasks, connectors, readOnly, settings }: Step): Study {
  const arms = { connectors, connector: undefined, arms: undefined, app_connectors: undefined, baseline: undefined };
  const own = { apps: undefined, n_attempts: 1, allow_escapes: false, jobs_dir: dir };
  return { ...study, name, tasks, readOnly, config: { ...study.config, ...arms, ...own, ...settings } };
}

/** Every attempt that this draft has made in a step, or in any, those of killed commands included. Oldest first. */
export function trialsSoFar({ dir }: Drafting, name?: StepName): StoredTrial[] {
  const runs = subfolders(dir).filter((run) => name === undefined || run.startsWith(`${name}-`));
  return runs.flatMap((run) => {
    recoverIncoming(join(dir, run));
    return [...readHistory(join(dir, run)), ...readTrials(join(dir, run)).trials];
  });
}

/** This share of what is left of the budget, if there is one. */
export function budgetLeft(drafting: Drafting, share = 1): number | undefined {
  const budget = drafting.study.config.max_cost_usd;
  return budget && Math.floor((budget - costOf(trialsSoFar(drafting))) * share * 1e4) / 1e4;
}

export function solutionOutput({ dir }: StoredTrial): string {
  return readTail(join(dir, "agent/oracle.txt")) ?? "";
}

/** The gateway blocks nothing else at a host that the cell may reach. */
export function wasRefusedAsWrite(request: RequestEvent): boolean {
  return request.app !== null && request.fault === "blocked" && request.escape === null;
}
