import { groupBy } from "../../base/collections.ts";
import type { StoredTrial } from "../../record/record.ts";
import { meanOfKnown } from "../statistics/basics.ts";

/** One trial's value, or null to leave the trial out. */
export type Measure = (trial: StoredTrial) => number | null;

/** The two sides' means on each task where both have one. */
export function pairByTask(
  ours: StoredTrial[],
  theirs: StoredTrial[],
  measure: Measure,
  measureTheirs: Measure = measure,
): [number, number][] {
  const others = groupBy(theirs, (trial) => trial.task);
  return [...groupBy(ours, (trial) => trial.task)].flatMap(([task, trials]): [number, number][] => {
    const a = meanOfKnown(trials.map(measure));
    const b = meanOfKnown((others.get(task) ?? []).map(measureTheirs));
    return a === null || b === null ? [] : [[a, b]];
  });
}

/** Each shared task's difference in pass rate. `errorsAs` scores each side's errors, which are otherwise left out. */
export function passDifferences(ours: StoredTrial[], theirs: StoredTrial[], errorsAs?: [number, number]): number[] {
  return pairByTask(ours, theirs, passing(errorsAs?.[0]), passing(errorsAs?.[1])).map(([a, b]) => a - b);
}

function passing(error: number | null = null): Measure {
  return ({ outcome }) => (outcome === "error" ? error : Number(outcome === "passed"));
}
