import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Phase } from "../meter/evidence.ts";
import type { StoredTrial } from "../meter/record.ts";
import { existing } from "../project/folder.ts";
import { createPrices } from "../run/budget.ts";
import type { IdentifiedTrial } from "../run/reuse.ts";
import { schedule } from "../run/scheduler.ts";
import type { Services } from "../run/trial/context.ts";
import { runTrial } from "../run/trial/keep.ts";
import type { Subject } from "./subjects.ts";

export interface Attempt {
  trial: StoredTrial;
  /** What the solution printed. */
  output: string;
  probeMs: number | null;
}

/** A subject, and how its trials went. */
export interface Tried {
  subject: Subject;
  oracle?: Attempt;
  nop?: Attempt;
  /** Why it has none. */
  obstacle?: string;
}

export interface Bench {
  services: Services;
  trials: IdentifiedTrial[];
  /** Stands in for a run's folder. */
  dir: string;
  say(line: string): void;
}

/** Runs the trials as a run would, under the same limits, and adds each to its subject. */
export async function attemptAll(bench: Bench, subjects: Tried[], agents: ("oracle" | "nop")[]): Promise<void> {
  const { services, dir, say } = bench;
  const wanted = new Map<IdentifiedTrial, [Tried, "oracle" | "nop"]>();
  for (const tried of subjects.filter(({ obstacle }) => obstacle === undefined)) {
    const { job, task } = tried.subject;
    const trials = bench.trials.filter((trial) => trial.job.name === job.name && trial.task === task);
    for (const agent of agents) {
      const trial = trials.find(({ label }) => label.agent === agent);
      if (trial) wanted.set(trial, [tried, agent]);
    }
  }
  let done = 0;
  await schedule({
    trials: [...wanted.keys()],
    concurrency: services.study.config.n_concurrent_trials,
    retries: 0,
    budget: undefined,
    prices: createPrices([]),
    signal: services.interrupt,
    say,
    async run(planned, again) {
      const began: Partial<Record<Phase, number>> = {};
      const trial = await runTrial(planned, services, dir, (phase) => {
        began[phase] ??= performance.now();
      });
      again(trial);
      const [tried, agent] = wanted.get(planned) ?? [];
      const log = existing(join(trial.dir, "agent/oracle.txt"));
      const probeMs = began.probe && began.agent ? Math.round(began.agent - began.probe) : null;
      if (tried && agent && trial.error?.cause !== "interrupted")
        tried[agent] = { trial, output: log ? readFileSync(log, "utf8") : "", probeMs };
      say(`[${++done}/${wanted.size}] ${trial.task}: ${trial.arm}${agents.length > 1 ? `, by ${agent}` : ""}`);
      return trial;
    },
  });
}
