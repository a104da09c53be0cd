import { join } from "node:path";
import { readTail } from "../base/read.ts";
import { MCP_TRAITS_VARIABLE } from "../guest/layout.ts";
import { lackingSolve } from "../plan/missing.ts";
import type { Phase } from "../record/evidence.ts";
import type { StoredTrial } from "../record/record.ts";
import { createPrices } from "../run/budget.ts";
import { schedule } from "../run/scheduler.ts";
import type { IdentifiedTrial } from "../store/reuse.ts";
import type { Services } from "../trial/context.ts";
import { runTrial } from "../trial/run-trial.ts";
import type { McpClient } from "./mcp-clients.ts";
import type { HarnessFinding } from "./model.ts";
import type { CheckSubject } from "./subjects.ts";

export interface CheckTrial {
  trial: StoredTrial;
  /** What the solution printed. */
  output: string;
  probeMs: number | null;
}

/** A subject, and how its trials went. */
export interface TriedSubject {
  subject: CheckSubject;
  oracle?: CheckTrial;
  nop?: CheckTrial;
  /** The oracle once more with each harness's traits as an MCP client, where the job has servers for the agent. */
  byTraits?: Record<string, CheckTrial>;
  /** What the config's harnesses offer their models of the cell. */
  harnesses?: HarnessFinding[];
  /** Why it has no trials. */
  obstacle?: string;
}

export interface TrialRunner {
  services: Services;
  trials: IdentifiedTrial[];
  /** A temporary folder, used as the run's. */
  dir: string;
  say(line: string): void;
}

/** Runs the subjects' trials, and adds each to its subject. */
export async function attemptAll(
  runner: TrialRunner,
  subjects: TriedSubject[],
  agents: ("oracle" | "nop")[],
  clients: McpClient[],
): Promise<void> {
  const clientOf = ({ job, agentIndex }: IdentifiedTrial): McpClient | undefined =>
    clients.find(({ traits }) => traits && traits === job.harbor.agents[agentIndex]?.env?.[MCP_TRAITS_VARIABLE]);
  const wanted = new Map<IdentifiedTrial, TriedSubject>();
  for (const tried of subjects.filter(({ obstacle }) => obstacle === undefined)) {
    const { job, task } = tried.subject;
    const hasServers = job.appCells.some(({ cell }) => cell?.servers.length);
    for (const trial of runner.trials.filter((each) => each.job.name === job.name && each.task === task)) {
      if (trial.label.agent === "oracle" && lackingSolve(task, job)) continue;
      const isPlain = agents.some((agent) => agent === trial.label.agent);
      if (isPlain || (hasServers && clientOf(trial))) wanted.set(trial, tried);
    }
  }
  await runAll(runner, [...wanted.keys()], (planned, attempt) => {
    const { trial } = attempt;
    const [tried, { name, traits }] = [wanted.get(planned), clientOf(planned) ?? {}];
    const agent = trial.agent === "nop" ? "nop" : "oracle";
    if (tried && trial.error?.cause !== "interrupted")
      Object.assign(tried, traits ? { byTraits: { ...tried.byTraits, [traits]: attempt } } : { [agent]: attempt });
    return [trial.arm, agents.length > 1 && `by ${agent}`, name && `as ${name} speaks MCP`].filter(Boolean).join(", ");
  });
}

/** Runs the trials as a run would, under the same limits. `onEnd` returns the words for the trial's line of progress. */
export async function runAll(
  { services, dir, say }: TrialRunner,
  trials: IdentifiedTrial[],
  onEnd: (planned: IdentifiedTrial, attempt: CheckTrial) => string,
): Promise<void> {
  let done = 0;
  await schedule({
    trials: trials,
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
      const probeMs = began.probe && began.agent ? Math.round(began.agent - began.probe) : null;
      const how = onEnd(planned, { trial, output: readTail(join(trial.dir, "agent/oracle.txt")) ?? "", probeMs });
      say(`[${++done}/${trials.length}] ${trial.task}: ${how}`);
      return trial;
    },
  });
}

/** The oracle's trial that stands for this harness. */
export function attemptAs({ traits }: McpClient, { oracle, byTraits }: TriedSubject): CheckTrial | undefined {
  return byTraits?.[traits ?? ""] ?? oracle;
}
