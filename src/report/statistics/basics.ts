import jStat from "jstat";
import { known, sum } from "../../base/collections.ts";

export const ALPHA = 0.05;

export function meanOfKnown(values: (number | null)[]): number | null {
  const numbers = known(values);
  return numbers.length === 0 ? null : mean(numbers);
}

export function mean(values: number[]): number {
  return sum(values) / values.length;
}

export function sumOfSquares(values: number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2));
}

/** How many standard errors a two-sided interval reaches on each side of a mean of `n` values. */
export function criticalT(n: number, alpha: number = ALPHA): number {
  return jStat.studentt.inv(1 - alpha / 2, n - 1);
}

export function pOfT(t: number, n: number): number {
  // The library's distribution function is a hair off one half at zero.
  return Math.min(1, 2 * jStat.studentt.cdf(-Math.abs(t), n - 1));
}

/** Holm's adjusted p-values, in the order given. A null is no test, and costs the others nothing. */
export function holm(pValues: (number | null)[]): (number | null)[] {
  const sorted = known(pValues).sort((a, b) => a - b);
  const scaled = sorted.map((p, rank) => Math.min(1, p * (sorted.length - rank)));
  return pValues.map((p) => (p === null ? null : Math.max(...scaled.slice(0, sorted.indexOf(p) + 1))));
}
