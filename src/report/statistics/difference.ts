import jStat from "jstat";
import type { Estimate } from "../model.ts";
import { ALPHA, criticalT, mean, pOfT, sumOfSquares } from "./basics.ts";

export interface Difference {
  estimate: Estimate;
  /** How far the interval reaches towards zero and beyond, before it is cut to [-1, 1]. */
  margin: number;
  p: number | null;
}

/**
 * A paired t on the tasks' differences in pass rate. A connector may fail outright on a kind of task that a small
 * sample lacks, and a plain t is then far too sure. So the sum of squares gains one such task, and the interval is
 * never narrower than the share of tasks that the sample can miss altogether (the "rule of three").
 */
export function estimateDifference(differences: number[]): Difference | null {
  const n = differences.length;
  if (n === 0) return null;
  const value = mean(differences);
  if (n === 1) return { estimate: { value, low: -1, high: 1 }, margin: Number.POSITIVE_INFINITY, p: null };
  const error = standardError(sumOfSquares(differences), n);
  const margin = Math.max(criticalT(n) * error, missableShare(n, ALPHA));
  const farthest = largestShare(Math.abs(value), n);
  const low = Math.min(value - margin, value < 0 ? -farthest : 1);
  const high = Math.max(value + margin, value > 0 ? farthest : -1);
  return {
    estimate: { value, low: Math.max(-1, low), high: Math.min(1, high) },
    margin,
    p: Math.max(pOfT(value / error, n), (1 - Math.abs(value)) ** n),
  };
}

const Z_FOR_80_PERCENT_POWER = 0.8416;

/** About how many tasks would show a difference like the one seen, taken as 20 to 50 points, four times in five. */
export function tasksNeeded(differences: number[], comparisons: number): { tasks: number; difference: number } {
  const seen = differences.length;
  const difference = Math.min(0.5, Math.max(0.2, Math.round(Math.abs(seen > 0 ? mean(differences) : 0) * 10) / 10));
  // A few tasks say little about the spread, so it starts from a modest guess that more tasks outweigh.
  const variance = ((seen > 0 ? sumOfSquares(differences) : 0) + 0.25) / (seen + 1);
  const alpha = ALPHA / comparisons;
  const reach = (n: number): number =>
    Math.max((criticalT(n, alpha) + Z_FOR_80_PERCENT_POWER) * standardError(variance * n, n), missableShare(n, alpha));
  let tasks = 5 * (Math.floor(seen / 5) + 1);
  while (reach(tasks) > difference) tasks += 5;
  return { tasks, difference };
}

function standardError(squares: number, n: number): number {
  return Math.sqrt(squares + 1) / n;
}

function missableShare(n: number, alpha: number): number {
  return 1 - alpha ** (1 / n);
}

/**
 * The same bound for a sample that did meet some such tasks (Clopper-Pearson, one-sided). A t is symmetric, so after
 * one failure in 26 tasks it would rule out a true share of 15%. This moves only the end that is away from zero.
 */
function largestShare(seen: number, n: number): number {
  return seen === 1 ? 1 : jStat.beta.inv(1 - ALPHA, n * seen + 1, n * (1 - seen));
}
