import { groupBy, known, sum } from "../../base/collections.ts";
import type { StoredTrial } from "../../record/record.ts";
import { meanOfKnown } from "../statistics/basics.ts";
import type { Pair } from "../statistics/exact.ts";
import type { Tally } from "../statistics/rate.ts";

/** One trial's value, or null to leave the trial out. */
export type Measure = (trial: StoredTrial) => number | null;

/** The two sides' counts on each shared task. `errorsAs` scores each side's errors, which are otherwise left out. */
export function pairTallies(ours: StoredTrial[], theirs: StoredTrial[], errorsAs?: [number, number]): Pair[] {
  const tally = (trials: StoredTrial[], error?: number): Tally => {
    const scores = known(trials.map(passing(error)));
    return { passed: sum(scores), scored: scores.length };
  };
  return sharedTasks(ours, theirs)
    .map(([mine, others]): Pair => [tally(mine, errorsAs?.[0]), tally(others, errorsAs?.[1])])
    .filter(([a, b]) => a.scored > 0 && b.scored > 0);
}

/** The two sides' means on each task where both have one. */
export function pairByTask(ours: StoredTrial[], theirs: StoredTrial[], measure: Measure): [number, number][] {
  return sharedTasks(ours, theirs).flatMap(([mine, others]): [number, number][] => {
    const a = meanOfKnown(mine.map(measure));
    const b = meanOfKnown(others.map(measure));
    return a === null || b === null ? [] : [[a, b]];
  });
}

/** Each shared task's difference in pass rate. */
export function passDifferences(ours: StoredTrial[], theirs: StoredTrial[], errorsAs?: [number, number]): number[] {
  return pairTallies(ours, theirs, errorsAs).map(([a, b]) => a.passed / a.scored - b.passed / b.scored);
}

function passing(error: number | null = null): Measure {
  return ({ outcome }) => (outcome === "error" ? error : Number(outcome === "passed"));
}

function sharedTasks(ours: StoredTrial[], theirs: StoredTrial[]): [StoredTrial[], StoredTrial[]][] {
  const others = groupBy(theirs, (trial) => trial.task);
  return [...groupBy(ours, (trial) => trial.task)].flatMap(([task, mine]): [StoredTrial[], StoredTrial[]][] => {
    const other = others.get(task);
    return other ? [[mine, other]] : [];
  });
}
