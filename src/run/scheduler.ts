import { setTimeout as sleep } from "node:timers/promises";
import { groupBy } from "../base/collections.ts";
import { isFree, type PlannedTrial } from "../plan/trials.ts";
import { isGradingError, spendOf, type TrialRecord } from "../record/record.ts";
import { createBreaker } from "./breaker.ts";
import { fits, type Prices, roundFits } from "./budget.ts";

export const BUDGET_SPENT = "The budget is spent. Raise --max-cost, and the same command goes on.";

export interface Schedule<Trial extends PlannedTrial> {
  trials: Trial[];
  concurrency: number;
  retries: number;
  /** What is left of the budget, if there is one. */
  budget: number | undefined;
  prices: Prices;
  /** `again` says whether a result will be retried. It must be called. */
  run(trial: Trial, again: (record: TrialRecord) => boolean): Promise<TrialRecord>;
  say(line: string): void;
  signal: AbortSignal;
  /** While this gives a reason, nothing more starts. Running trials still end. */
  haltedBy?(): string | undefined;
  backoffMs?: (retry: number) => number;
}

/** Runs trials in their order, within every limit. Resolves to why some were held back, if the budget or a halt did that. */
export async function schedule<Trial extends PlannedTrial>(options: Schedule<Trial>): Promise<string | undefined> {
  const { prices, signal, backoffMs = backoff } = options;
  const isStopping = (): boolean => signal.aborted || options.haltedBy?.() !== undefined;
  const queue = new Set(options.trials);
  const rounds = groupBy(queue, ({ round }) => round);
  const running = new Map<Trial, Promise<void>>();
  /** The unfinished trials of the rounds that have begun. */
  const promised = new Set<Trial>();
  const inUse = new Map<string, number>();
  const breaker = createBreaker();
  const failures: unknown[] = [];
  let left = options.budget ?? Number.POSITIVE_INFINITY;
  /** Trials that ended with no cost. Another of their agent may yet show one. */
  const costless: TrialRecord[] = [];
  const unpriced = (): TrialRecord | undefined => costless.find((record) => prices.highest(record) === undefined);

  const affordable = (trial: Trial): boolean => {
    if (options.budget === undefined) return true;
    const round = (rounds.get(trial.round) ?? []).filter((member) => queue.has(member) && !breaker.stops(member.label));
    if (unpriced() !== undefined || !roundFits(labels(round), labels(promised), left, prices)) return false;
    for (const member of round) promised.add(member);
    return true;
  };
  const attempt = async (trial: Trial): Promise<void> => {
    for (let retry = 0; !isStopping(); retry++) {
      let again = false;
      const record = await options.run(trial, (result) => {
        again =
          retry < options.retries &&
          result.error?.retryable === true &&
          // A verifier has had its retries inside the trial, and its error is no reason to pay for the agent again.
          (isFree(trial.label) || !isGradingError(result.error)) &&
          !breaker.stops(trial.label) &&
          options.haltedBy?.() === undefined &&
          fits(labels(promised), left - spendOf(result), prices.highest);
        return again;
      });
      left -= spendOf(record);
      prices.note(record);
      if (record.outcome !== "error" && prices.highest(record) === undefined) costless.push(record);
      if (!again) {
        const stop = isStopping() ? undefined : breaker.note(record);
        return stop === undefined ? undefined : options.say(stop);
      }
      await sleep(backoffMs(retry), undefined, { signal }).catch(() => {});
    }
  };
  const start = (trial: Trial): void => {
    const count = (step: number): void => {
      for (const [pool] of poolsOf(trial)) inUse.set(pool, (inUse.get(pool) ?? 0) + step);
    };
    queue.delete(trial);
    count(1);
    const finished = attempt(trial)
      .catch((error: unknown) => void failures.push(error))
      .finally(() => {
        count(-1);
        running.delete(trial);
        promised.delete(trial);
      });
    running.set(trial, finished);
  };

  do {
    // Once a round does not fit, no later one begins. Those that have begun still go on.
    let full = false;
    // After a fatal fault the running trials still end in order, so that what was paid for is kept.
    for (const trial of isStopping() || failures.length > 0 ? [] : queue) {
      if (running.size >= options.concurrency || (full && running.size === promised.size)) break;
      if (breaker.stops(trial.label)) {
        queue.delete(trial);
        promised.delete(trial);
      } else if (poolsOf(trial).every(([pool, limit]) => (inUse.get(pool) ?? 0) < limit)) {
        if (promised.has(trial) || (!full && affordable(trial))) start(trial);
        else full = true;
      }
    }
  } while (running.size > 0 && (await Promise.race(running.values()).then(() => true)));
  if (failures.length > 0) throw failures[0];
  if (queue.size === 0 || isStopping()) return options.haltedBy?.();
  const unknown = unpriced();
  return unknown === undefined
    ? BUDGET_SPENT
    : `The budget cannot be kept, since the cost of ${unknown.model ?? unknown.agent} is unknown. Leave out max_cost_usd and --max-cost to go on.`;
}

function labels(trials: Iterable<PlannedTrial>): PlannedTrial["label"][] {
  return [...trials].map(({ label }) => label);
}

/** The limits that a trial counts against, beside the run's own. */
function poolsOf({ job, agentIndex }: PlannedTrial): [pool: string, limit: number][] {
  const agent = job.harbor.agents[agentIndex];
  return [
    [`agent ${agent?.concurrency_group ?? agentIndex}`, agent?.n_concurrent ?? Number.POSITIVE_INFINITY],
    ...job.appCells.map(({ app }): [string, number] => [
      `app ${app.name}`,
      app.settings.max_concurrent_trials ?? Number.POSITIVE_INFINITY,
    ]),
  ];
}

// The jitter keeps trials that met one rate limit from coming back together.
function backoff(retry: number): number {
  return Math.min(60_000, 2000 * 2 ** retry) * (0.5 + Math.random() / 2);
}
