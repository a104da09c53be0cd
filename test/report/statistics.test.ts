import fc from "fast-check";
import jStat from "jstat";
import { describe, expect, test } from "vitest";
import { holm } from "../../src/report/statistics/basics.ts";
import { estimateDifference, tasksNeeded } from "../../src/report/statistics/difference.ts";
import { chanceAllPass, estimateRate } from "../../src/report/statistics/rate.ts";
import { estimateRatio, estimateTotalRatio } from "../../src/report/statistics/ratio.ts";
import { summarize } from "../../src/report/summary.ts";
import { normal, seeded, trial } from "./support.ts";

const TASKS = [1, 2, 3, 5, 8, 10, 15, 20, 30];
const ATTEMPTS = [1, 3, 10];
const STUDIES = 1000;

// Each world draws one task's chances of passing under an arm and the baseline, and knows their true means.
const WORLDS = {
  "equal arms, on tasks of unequal difficulty": { means: [0.5, 0.5], draw: (r) => Array(2).fill(r()) },
  "equal arms, each good at its own tasks": { means: [0.7, 0.7], draw: (r) => [Number(r() < 0.7), Number(r() < 0.7)] },
  "a better arm": { means: [2 / 3, 0.5], draw: (r) => [r()].flatMap((ease) => [Math.sqrt(ease), ease]) },
  "an arm that always fails on 15% of easy tasks": { means: [0.85, 1], draw: (r) => [Number(r() > 0.15), 1] },
  "an arm that always fails on 15% of mixed tasks": {
    means: [0.85 * 0.8, 0.8],
    draw: (r) => [0.6 + 0.4 * r()].flatMap((ease) => [r() < 0.15 ? 0 : ease, ease]),
  },
};

describe.each(Object.entries(WORLDS))("with %s", (_, { means, draw }) => {
  test("intervals cover the truth at least 93% of the time, from 1 to 30 tasks and 1 to 10 attempts", async (context) => {
    const random = seeded(12_345);
    const least = { differences: 1, rates: 1 };
    const covers = ({ low, high }, truth) => Number(low <= truth && truth <= high);
    for (const tasks of TASKS) {
      // Zero stands for a different number of attempts at each task.
      for (const attempts of [...ATTEMPTS, 0]) {
        const tally = (chance) => {
          const scored = attempts || Math.ceil(10 * random());
          return { scored, passed: Array.from({ length: scored }, random).filter((x) => x < chance).length };
        };
        let [differences, rates] = [0, 0];
        for (let study = 0; study < STUDIES; study++) {
          const pairs = Array.from({ length: tasks }, () => draw(random).map(tally));
          const gaps = pairs.map(([a, b]) => a.passed / a.scored - b.passed / b.scored);
          differences += covers(estimateDifference(gaps).estimate, means[0] - means[1]);
          rates += covers(estimateRate(pairs.map(([a]) => a)), means[0]);
        }
        expect(differences / STUDIES, `differences, ${tasks} × ${attempts}`).toBeGreaterThanOrEqual(0.93);
        expect(rates / STUDIES, `pass rates, ${tasks} × ${attempts}`).toBeGreaterThanOrEqual(0.93);
        least.differences = Math.min(least.differences, differences / STUDIES);
        least.rates = Math.min(least.rates, rates / STUDIES);
      }
    }
    await context.annotate(`Least coverage: ${JSON.stringify(least)}`);
  });
});

test("with an arm that always fails on a share of the tasks, exact coverage is 93% or more at every size", async (context) => {
  let least = 1;
  for (const share of [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]) {
    for (let tasks = 1; tasks <= 40; tasks++) {
      let coverage = 0;
      for (let failed = 0; failed <= tasks; failed++) {
        const { low, high } = estimateDifference(Array(tasks).fill(0).fill(-1, 0, failed)).estimate;
        if (low <= -share && -share <= high) coverage += jStat.binomial.pdf(failed, tasks, share);
      }
      expect(coverage, `${share} of ${tasks}`).toBeGreaterThanOrEqual(0.93);
      least = Math.min(least, coverage);
    }
  }
  await context.annotate(`Least coverage: ${least}`);
});

test.for([
  [1, 10],
  [4, 5],
  [10, 1],
  [15, 3],
  [30, 1],
])(
  "among four equal arms, on %i tasks × %i attempts, a winner is named at most 6% of the time",
  async ([tasks, attempts], context) => {
    const random = seeded(777);
    const template = [trial({ outcome: "failed" }), trial()];
    const named = Array.from({ length: 400 }, () => {
      const trials = Array.from({ length: tasks }, random).flatMap((ease, task) =>
        ["a", "b", "c", "d"].flatMap((arm) => {
          const chance = random() < 0.15 ? 0 : ease;
          return Array.from({ length: attempts }, () => ({
            ...template[Number(random() < chance)],
            arm,
            task: `t${task}`,
          }));
        }),
      );
      return summarize({ trials }).comparisons.some(({ verdict }) => verdict === "better" || verdict === "worse");
    });
    const share = named.filter(Boolean).length / named.length;
    expect(share).toBeLessThanOrEqual(0.06);
    await context.annotate(`False winners: ${share}`);
  },
);

test("the number of tasks said to be needed does show such a difference, mostly", () => {
  const random = seeded(99);
  const gap = () => (random() < 0.3 ? 1 : 0) - (random() < 0.1 ? 1 : 0);
  const { tasks } = tasksNeeded([1, 1, 1, -1, 0, 0, 0, 0, 0, 0], 1);
  const found = Array.from({ length: 500 }, () => estimateDifference(Array.from({ length: tasks }, gap)).p < 0.05);
  expect(found.filter(Boolean).length / 500).toBeGreaterThan(0.7);
  expect(found.filter(Boolean).length / 500).toBeLessThan(0.92);
});

test("an interval holds its value and has width, and a difference is significant just where its interval omits zero", () => {
  const tally = fc.tuple(fc.nat(10), fc.nat(10)).map(([a, b]) => ({ passed: a, scored: Math.max(1, a + b) }));
  const check = (tallies) => {
    const gaps = tallies.map(({ passed, scored }) => (1.5 * passed) / scored - 0.5);
    const { estimate, p } = estimateDifference(gaps);
    for (const { low, value, high } of [estimateRate(tallies), estimate]) {
      expect(low <= value && value <= high && low < high).toBe(true);
    }
    expect((p ?? 1) < 0.05).toBe(estimate.low > 0 || estimate.high < 0);
  };
  fc.assert(fc.property(fc.array(tally, { minLength: 1, maxLength: 40 }), check), { seed: 1, numRuns: 500 });
});

test("with one attempt a task, a pass rate's interval is Clopper and Pearson's", () => {
  const { low, high } = estimateRate(Array(10).fill({ passed: 1, scored: 1 }));
  expect([low, high]).toEqual([expect.closeTo(0.025 ** 0.1, 6), 1]);
});

test("Holm's correction steps down, never decreases, and skips what was not tested", () => {
  const expected = [0.06, null, 0.04, 0.06, 0.5].map((p) => p && expect.closeTo(p));
  expect(holm([0.025, null, 0.01, 0.02, 0.5])).toEqual(expected);
});

test("pass^k counts the ways to draw k passes", () => {
  expect(chanceAllPass({ passed: 3, scored: 5 }, 2)).toBeCloseTo(3 / 10);
  expect(chanceAllPass({ passed: 1, scored: 5 }, 3)).toBe(0);
});

test("a ratio has width when tasks agree, no interval for one task, and no value for free trials", () => {
  const { low, high } = estimateRatio(Array(5).fill([2, 1])).ratio;
  expect(low < 2 && 2 < high).toBe(true);
  expect(estimateRatio([[2, 1]]).ratio).toEqual({ value: 2, low: null, high: null, tasks: 1 });
  expect(estimateRatio([[0, 0]])).toBeNull();
});

test("the bill's interval covers the truth at least 93% of the time, even where a few tasks make up the bill", async (context) => {
  const random = seeded(8);
  let least = 1;
  for (const tasks of [2, 5, 15, 30]) {
    for (const skew of [0.3, 1]) {
      const task = () =>
        [skew * normal(random)].flatMap((size) => [2, 1].map((price) => price * Math.exp(size + 0.4 * normal(random))));
      const bills = Array.from({ length: 2000 }, () => estimateTotalRatio(Array.from({ length: tasks }, task)));
      least = Math.min(least, bills.filter(({ low, high }) => low <= 2 && 2 <= high).length / bills.length);
    }
  }
  expect(least).toBeGreaterThanOrEqual(0.93);
  await context.annotate(`Least coverage: ${least}`);
});
