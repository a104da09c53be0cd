import type { Ratio } from "../model.ts";
import { criticalT, mean, pOfT, sumOfSquares } from "./basics.ts";

// Tasks that agree to the last digit would give an interval of no width, so they are taken to vary by 1%.
const LEAST_SPREAD = 0.01;

/** A paired t on the logarithms of each task's ratio. A zero has no logarithm, so its task is left out. */
export function estimateRatio(pairs: [number, number][]): { ratio: Ratio; p: number | null } | null {
  const logs = pairs.filter(([a, b]) => a > 0 && b > 0).map(([a, b]) => Math.log(a / b));
  const tasks = logs.length;
  if (tasks === 0) return null;
  const centre = mean(logs);
  const value = Math.exp(centre);
  if (tasks === 1) return { ratio: { value, low: null, high: null, tasks }, p: null };
  const error = Math.max(LEAST_SPREAD, Math.sqrt(sumOfSquares(logs) / (tasks - 1))) / Math.sqrt(tasks);
  const factor = Math.exp(criticalT(tasks) * error);
  return { ratio: { value, low: value / factor, high: value * factor, tasks }, p: pOfT(centre / error, tasks) };
}
