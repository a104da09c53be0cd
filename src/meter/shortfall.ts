// The trials that were planned and are not there, which no folder of trials shows by itself.
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { distinct, groupBy } from "../base/collections.ts";
import { readJsonIfIntact } from "../base/read.ts";
import { CONFIG_FILE } from "../harbor/folders.ts";
import { connectorsIn } from "../harbor/label.ts";
import { RESULT_FILE } from "../harbor/result.ts";
import { agentNames } from "../plan/trials.ts";
import type { Manifest } from "../record/manifest.ts";
import type { StoredTrial, TrialLabel } from "../record/record.ts";

export interface Shortfall {
  /** One for each such trial, where it is known which they are. */
  missing: TrialLabel[];
  /** The names of the runs and jobs that stopped before all their trials ran. */
  cutShort: string[];
}

type Run = Pick<Manifest, "name" | "finished_at" | "arms" | "skipped"> & { dir: string; tasks: string[] };

const text = z.string().optional();
const ownJob = z.object({
  n_attempts: z.number().int().positive().max(100_000),
  agents: z.array(z.object({ name: text, import_path: text, model_name: text })),
  tasks: z.array(z.object({ path: z.string() })),
  verifier: z.object({ env: z.record(z.string(), z.string()) }),
});

/** `folders` are those that lead to `trials`, and the jobs beside them that have none. */
export function findShortfall(folders: string[], trials: StoredTrial[], runs: Run[]): Shortfall {
  const byJob = groupBy(trials, ({ dir }) => dirname(dir));
  const inRuns = runs.map((run) => {
    const jobs = folders.filter((folder) => dirname(folder) === run.dir);
    const own = jobs.flatMap((job) => byJob.get(job) ?? []);
    const missing = jobs.flatMap((job) =>
      missingFrom(job, byJob.get(job)?.[0].arm ?? armOfJob(job, run.arms), own, run),
    );
    // A run whose trials all ran is unfinished too, while one of them is an error.
    const onlyErrors = missing.length === 0 && own.some(({ outcome }) => outcome === "error");
    return { name: run.name, missing, isCut: run.finished_at === null && !onlyErrors };
  });
  const alone = folders
    .filter((folder) => !runs.some(({ dir }) => dir === dirname(folder)))
    .map((job) => {
      const own = byJob.get(job) ?? [];
      const missing = missingFrom(job, own.find(({ identity }) => identity !== null)?.arm, own);
      const result = readJsonIfIntact(join(job, RESULT_FILE), z.object({ n_total_trials: z.number() }));
      return { name: basename(job), missing, isCut: missing.length > 0 || own.length < (result?.n_total_trials ?? 0) };
    });
  const all = [...inRuns, ...alone];
  return {
    missing: all.flatMap(({ missing }) => missing),
    cutShort: distinct(all.filter(({ isCut }) => isCut).map(({ name }) => name)),
  };
}

/** The arm of one of our own jobs, by its folder's name. */
export function armOfJob(job: string, arms: string[] = []): string | undefined {
  return arms.find((arm) => basename(job) === arm || basename(job).startsWith(`${arm}--`));
}

/** What one of our own jobs planned and lacks. Its config outlives an edit that took a task or the arm out of `run`. */
function missingFrom(job: string, arm: string | undefined, trials: StoredTrial[], run?: Run): TrialLabel[] {
  const config = arm === undefined ? undefined : readJsonIfIntact(join(job, CONFIG_FILE), ownJob);
  if (arm === undefined || !config) return [];
  const byTask = groupBy(
    trials.filter((trial) => trial.arm === arm),
    ({ task }) => task,
  );
  const skipped = new Set(run?.skipped.filter((skip) => skip.arm === arm).map(({ task }) => task));
  const kept = new Set(run?.tasks);
  const names = agentNames(config.agents);
  const connectors = connectorsIn(config.verifier.env);
  return config.tasks.flatMap(({ path }) => {
    const task = basename(path);
    const found = byTask.get(task) ?? [];
    const hasMoved = found.some(({ dir }) => dirname(dir) !== job);
    if (hasMoved || skipped.has(task) || (run && !kept.has(task))) return [];
    return config.agents.flatMap(({ model_name: model = null }, index) => {
      const agent = names[index] ?? "";
      const ran = found.filter((trial) => trial.agent === agent && trial.model === model).length;
      return Array.from({ length: config.n_attempts - ran }, () => ({ task, arm, agent, model, connectors }));
    });
  });
}
