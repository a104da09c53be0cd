import { sum } from "../../base/collections.ts";
import type { Ratio } from "../model.ts";
import { criticalT, mean, pOfT, sumOfSquares } from "./basics.ts";

// Tasks that agree to the last digit would give an interval of no width, so they are taken to vary by 1%.
const LEAST_SPREAD = 0.01;

/** A paired t on the logarithms of each task's ratio. A zero has no logarithm, so its task is left out. */
export function estimateRatio(pairs: [number, number][]): { ratio: Ratio; p: number | null } | null {
  const logs = logRatios(pairs);
  const tasks = logs.length;
  if (tasks === 0) return null;
  const error = spread(logs) / Math.sqrt(tasks);
  return {
    ratio: withInterval(Math.exp(mean(logs)), error, tasks),
    p: tasks > 1 ? pOfT(mean(logs) / error, tasks) : null,
  };
}

/**
 * The ratio of the two sides' totals, with the delta method's error for its logarithm. That is too small where a few
 * dear tasks make up the totals and happen to agree, so it is at least what the spread of all the tasks' ratios implies.
 */
export function estimateTotalRatio(pairs: [number, number][]): Ratio | null {
  const [ours, theirs] = [sum(pairs.map(([a]) => a)), sum(pairs.map(([, b]) => b))];
  if (!(ours > 0 && theirs > 0)) return null;
  const byDelta = spread(pairs.map(([a, b]) => (a / ours - b / theirs) * pairs.length)) / Math.sqrt(pairs.length);
  const byShares = spread(logRatios(pairs)) * Math.sqrt(sum(pairs.map(([a, b]) => ((a / ours + b / theirs) / 2) ** 2)));
  return withInterval(ours / theirs, Math.max(byDelta, byShares), pairs.length);
}

function logRatios(pairs: [number, number][]): number[] {
  return pairs.filter(([a, b]) => a > 0 && b > 0).map(([a, b]) => Math.log(a / b));
}

function spread(values: number[]): number {
  return Math.max(LEAST_SPREAD, values.length > 1 ? Math.sqrt(sumOfSquares(values) / (values.length - 1)) : 0);
}

function withInterval(value: number, error: number, tasks: number): Ratio {
  if (tasks === 1) return { value, low: null, high: null, tasks };
  const factor = Math.exp(criticalT(tasks) * error);
  return { value, low: value / factor, high: value * factor, tasks };
}
