import jStat from "jstat";
import { sum } from "../../base/collections.ts";
import type { Estimate } from "../model.ts";
import { ALPHA, criticalT } from "./basics.ts";

export interface Tally {
  passed: number;
  scored: number;
}

/** The share of trials that passed, from each task's tally: Clopper-Pearson on an effective size (Korn-Graubard). */
export function estimateRate(tasks: Tally[]): Estimate | null {
  if (tasks.length === 0) return null;
  const value = sum(tasks.map((task) => task.passed)) / sum(tasks.map((task) => task.scored));
  const size = effectiveSize(tasks, value);
  const [passes, failures] = [size * value, size * (1 - value)];
  return {
    value,
    low: value === 0 ? 0 : jStat.beta.inv(ALPHA / 2, passes, failures + 1),
    high: value === 1 ? 1 : jStat.beta.inv(1 - ALPHA / 2, passes + 1, failures),
  };
}

/** The chance that `k` attempts at a task all pass, without bias. */
export function chanceAllPass({ passed, scored }: Tally, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (scored - drawn);
  return chance;
}

const Z = 1.959964;

/** Trials of one task are correlated: they are worth at least one independent trial, and at most their number. */
function effectiveSize(tasks: Tally[], rate: number): number {
  if (tasks.length === 1) return 1;
  const trials = sum(tasks.map((task) => task.scored));
  const least = trials ** 2 / sum(tasks.map((task) => task.scored ** 2));
  // As for a difference, the spread gains one task that is wholly unlike the rest.
  const variance = sum(tasks.map((task) => ((task.passed - rate * task.scored) / trials) ** 2)) + 1 / least ** 2;
  const size = ((rate * (1 - rate)) / variance) * (Z / criticalT(tasks.length)) ** 2;
  return Math.min(trials, Math.max(least, size));
}
