// The test for these very tasks. If two sides do not differ, a task's passes fall on them as if drawn by lot, so
// given each task's number of passes, every chance can be computed exactly.
import { sum } from "../../base/collections.ts";
import type { Tally } from "./rate.ts";

/** One task's trials on the side under test, and on the side that it is compared with. */
export type Pair = [ours: Tally, theirs: Tally];

interface Draw {
  /** Each number of passes that our side could have had, fewest first: its chance, and that of it or fewer. */
  cases: { chance: number; tail: number }[];
  /** The tail of the number that it did have. */
  tail: number;
}

// One test finds a single broken task, and the other several or a broad drop. They share the risk of a false alarm.
const TESTS = 2;
// Chances that are equal on paper can differ in their last digits.
const ROUNDING = 1 + 1e-9;
const NEGLIGIBLE = 1e-18;
const STEPS_PER_UNIT = 20;

/** A p-value for "our side passes less often, on one task or on many". */
export function pOfDrop(pairs: Pair[]): number {
  const draws = pairs.map(drawOf).filter(({ cases }) => cases.length > 1);
  const least = draws.reduce((tail, draw) => Math.min(tail, draw.tail), 1);
  if (least === 1) return 1;
  return Math.min(1, TESTS * Math.min(pOfLeast(draws, least), pOfSum(draws)));
}

/** Fisher's one-sided p-value for one task alone. */
export function pOfTask(pair: Pair): number {
  return drawOf(pair).tail;
}

export function isAtMost(p: number, alpha: number): boolean {
  return p <= alpha * ROUNDING;
}

/** Whether the task with the fewest attempts would raise an alarm by itself, had it gone from all passes to none. */
export function seesOneBreak(pairs: Pair[], alpha: number): boolean {
  const broken = pairs.map(([ours, theirs]) => drawOf(brokenPair(ours.scored, theirs.scored)));
  const weakest = broken.reduce((a, b) => (b.tail > a.tail ? b : a));
  return isAtMost(TESTS * pOfLeast(pairs.map(drawOf).with(broken.indexOf(weakest), weakest), weakest.tail), alpha);
}

/** The attempts with which one such break is seen, whatever the other tasks do. The other side keeps any more that it has. */
export function attemptsToSeeOneBreak(tasks: number, theirs: number, alpha: number): number {
  let attempts = 1;
  while (!isAtMost(TESTS * tasks * pOfTask(brokenPair(attempts, Math.max(attempts, theirs))), alpha)) attempts++;
  return attempts;
}

function brokenPair(ours: number, theirs: number): Pair {
  return [
    { passed: 0, scored: ours },
    { passed: theirs, scored: theirs },
  ];
}

/**
 * The chance that some task's tail is as small as `least`. As in Tarone's correction, a task that cannot reach it
 * costs nothing. One that can costs only its own chance of doing so.
 */
function pOfLeast(draws: Draw[], least: number): number {
  const chances = draws.map(({ cases }) => cases.findLast(({ tail }) => isAtMost(tail, least))?.tail ?? 0);
  return chances.reduce((any, chance) => any + (1 - any) * chance, 0);
}

/** The chance of as large a sum of the tails' negative logarithms. Each is rounded to whole steps, to be convolved. */
function pOfSum(draws: Draw[]): number {
  const score = (tail: number): number => Math.round(-Math.log(Math.max(tail, NEGLIGIBLE)) * STEPS_PER_UNIT);
  let toGo = sum(draws.map(({ tail }) => score(tail)));
  if (toGo === 0) return 1;
  // The chance of each sum so far that is still short of the one seen, from the least that is not negligible.
  let short = Float64Array.of(1);
  let reached = 0;
  for (const { cases } of draws) {
    const next = new Float64Array(short.length + score(cases[0]?.tail ?? 1));
    for (const { chance, tail } of cases) {
      const steps = score(tail);
      for (let at = 0; at < short.length; at++) next[at + steps] = (next[at + steps] ?? 0) + chance * (short[at] ?? 0);
    }
    const matters = (chance: number): boolean => chance > NEGLIGIBLE;
    const from = Math.min(toGo, Math.max(0, next.findIndex(matters)));
    const to = Math.min(toGo, next.findLastIndex(matters) + 1);
    // What is cut off counts as reached, so the result is never too small.
    for (const part of [next.subarray(0, from), next.subarray(to)]) reached = part.reduce((a, b) => a + b, reached);
    short = next.subarray(from, to);
    toGo -= from;
  }
  return reached;
}

/** The hypergeometric distribution, by the ratio of each chance to the one before, in logarithms so as not to overflow. */
function drawOf([ours, theirs]: Pair): Draw {
  const passes = ours.passed + theirs.passed;
  const fewest = Math.max(0, passes - theirs.scored);
  const logs = [0];
  for (let x = fewest; x < Math.min(passes, ours.scored); x++) {
    const ratio = ((ours.scored - x) * (passes - x)) / ((x + 1) * (theirs.scored - passes + x + 1));
    logs.push((logs.at(-1) ?? 0) + Math.log(ratio));
  }
  const peak = logs.reduce((a, b) => Math.max(a, b));
  const weights = logs.map((log) => Math.exp(log - peak));
  const total = sum(weights);
  let below = 0;
  const cases = weights.map((weight) => {
    below += weight;
    return { chance: weight / total, tail: below / total };
  });
  return { cases, tail: cases[ours.passed - fewest]?.tail ?? 1 };
}
