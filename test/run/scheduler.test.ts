import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { listTrials } from "../../src/plan/trials.ts";
import { createPrices } from "../../src/run/budget.ts";
import { schedule } from "../../src/run/scheduler.ts";
import { ALL_TASKS, shopProject } from "../support/shop.ts";

function trialsOf(files = {}, attempts = 4) {
  const config = `connectors: [mcp, cli, skill]\nn_attempts: ${attempts}\n${ALL_TASKS}agents: [{name: codex, model_name: a/b}]`;
  return listTrials(shopProject(files).plan(config));
}

/** Runs a schedule in which `end` says how each trial ends. */
async function play(trials, options, end = () => ({})) {
  const seen = { records: [], said: [], running: new Set(), peaks: [] };
  const heldBack = await schedule({
    trials,
    concurrency: 4,
    retries: 0,
    budget: undefined,
    prices: createPrices([]),
    signal: new AbortController().signal,
    backoffMs: () => 0,
    say: (line) => seen.said.push(line),
    async run(trial, again) {
      seen.peaks.push([...seen.running.add(trial)]);
      await tick();
      const { cost = 0.1, source, error = null, outcome = error ? "error" : "passed" } = end(trial, seen.records);
      const record = { ...trial.label, trial, outcome, error, usage: { cost_usd: cost, source } };
      seen.running.delete(trial);
      seen.records.push(record);
      again(record);
      return record;
    },
    ...options,
  });
  return { ...seen, heldBack };
}

test("the run's limit holds across jobs, and an app's own limit within it", async () => {
  const trials = trialsOf({ "apps/mail/app.yaml": "max_concurrent_trials: 1" });
  const { peaks, records } = await play(trials, {});
  expect(records).toHaveLength(trials.length);
  expect(Math.max(...peaks.map((running) => running.length))).toBe(4);
  expect(Math.max(...peaks.map((running) => running.filter(({ label }) => label.connectors.mail).length))).toBe(1);
});

test("only an error that a retry can mend is retried", async () => {
  const endings = {
    mcp: { error: { cause: "model provider", retryable: true } },
    cli: { error: { cause: "verifier", retryable: false } },
    skill: { outcome: "failed" },
  };
  const { records } = await play(trialsOf().slice(0, 3), { retries: 2 }, ({ label }) => endings[label.arm]);
  expect(records.map(({ arm }) => arm).sort()).toEqual(["cli", "mcp", "mcp", "mcp", "skill"]);
});

test("a bad token stops its cell after a few trials, and the rest go on", async () => {
  const error = { cause: "bad token", message: "401", retryable: false, app: "shop" };
  const { records, said } = await play(trialsOf(), { concurrency: 1 }, ({ label }) =>
    label.arm === "cli" ? { error } : {},
  );
  expect(["mcp", "cli", "skill"].map((arm) => records.filter((record) => record.arm === arm).length)).toEqual([
    12, 3, 12,
  ]);
  expect(said).toEqual(["Stopped cell shop/cli after 3 errors in a row: 401"]);
});

test("after a halt nothing starts or is retried, and the running trials end", async () => {
  let reason: string | undefined;
  const { records, heldBack } = await play(trialsOf(), { retries: 2, haltedBy: () => reason }, () => {
    reason = "Down.";
    return { error: { cause: "app outage", retryable: true } };
  });
  expect([records.length, heldBack]).toEqual([4, "Down."]);
});

test("a halt that a running trial lifts holds nothing back", async () => {
  const trials = trialsOf();
  let reason: string | undefined;
  const { records, heldBack } = await play(trials, { haltedBy: () => reason }, (_, ended) => {
    reason = ended.length < 3 ? "Down." : undefined;
    return {};
  });
  expect([records.length, heldBack]).toEqual([trials.length, undefined]);
});

test("a budget is kept, nearly used, and leaves the arms balanced", async () => {
  const trials = trialsOf({}, 10);
  const cents = fc.integer({ min: 1, max: 50 });
  await fc.assert(
    fc.asyncProperty(
      fc.record({ mcp: cents, cli: cents, skill: cents }),
      fc.integer({ min: 1, max: 25 }),
      fc.integer({ min: 1, max: 16 }),
      async (costs, rounds, concurrency) => {
        const round = costs.mcp + costs.cli + costs.skill;
        const { records, heldBack } = await play(
          trials,
          { budget: round * (rounds + 0.5), concurrency },
          ({ label }) => ({ cost: costs[label.arm] }),
        );
        expect(Object.keys(costs).map((arm) => records.filter((record) => record.arm === arm).length)).toEqual([
          rounds,
          rounds,
          rounds,
        ]);
        expect(heldBack).toMatch(/budget is spent/);
      },
    ),
    { seed: 2, numRuns: 60 },
  );
});

test("under apps' own limits too, a budget is used and leaves the arms balanced", async () => {
  for (const [shop, mail] of [
    [2, 1],
    [4, 1],
    [4, 2],
    [3, 3],
  ]) {
    const limits = {
      "apps/shop/app.yaml": `max_concurrent_trials: ${shop}`,
      "apps/mail/app.yaml": `max_concurrent_trials: ${mail}`,
    };
    const trials = trialsOf(limits, 10);
    for (let budget = 3; budget < trials.length; budget++) {
      const { records } = await play(trials, { budget }, () => ({ cost: 1 }));
      expect(records.length, `limits ${shop} and ${mail}, $${budget}`).toBe(budget - (budget % 3));
    }
  }
});

test("at -n 32, a budget holds through a first round that is cheap, and a retry that does not fit", async () => {
  const trials = trialsOf({}, 10);
  const spend = async (options, end) => {
    const { records, peaks } = await play(trials, { concurrency: 32, ...options }, end);
    const spent = records.reduce((sum, { usage }) => sum + usage.cost_usd, 0);
    return { spent, trials: records.length, peak: Math.max(...peaks.map((running) => running.length)) };
  };
  const dearer = ({ task }) => ({ cost: task === trials[0].task ? 1 : 8 });
  expect(await spend({ budget: 1 }, dearer)).toEqual({ spent: 3, trials: 3, peak: 3 });
  expect(await spend({ budget: 60 }, dearer)).toMatchObject({ spent: 51, trials: 9 });
  expect(await spend({ budget: 5000 }, dearer)).toMatchObject({ trials: trials.length, peak: 32 });
  const failing = (_, before) => ({ cost: 10, error: before.length < 3 ? null : { cause: "script", retryable: true } });
  expect(await spend({ budget: 65, retries: 3 }, failing)).toMatchObject({ spent: 60 });
});

test("rounds that the gateway can cut off need no margin to run side by side", async () => {
  const peakWith = async (source) => {
    const { peaks } = await play(trialsOf(), { concurrency: 32, budget: 15 }, () => ({ cost: 1, source }));
    return Math.max(...peaks.map((running) => running.length));
  };
  expect([await peakWith("gateway"), await peakWith("harness")]).toEqual([12, 3]);
});

test("a budget that cannot be kept, for want of a price, stops the run", async () => {
  const { records, heldBack } = await play(trialsOf(), { budget: 100 }, () => ({ cost: null }));
  expect([records.length, heldBack]).toEqual([3, expect.stringMatching(/cost of a\/b is unknown/)]);
});

test("one trial without a cost does not stop a run whose other trials have one", async () => {
  const trials = trialsOf();
  const { records, heldBack } = await play(trials, { budget: 100 }, (trial) => ({
    cost: trial === trials[0] ? null : 0.1,
  }));
  expect([records.length, heldBack]).toEqual([trials.length, undefined]);
});

test("after a fatal fault nothing new starts, and running trials end first", async () => {
  const ended = [];
  const end = (trial) => {
    if (ended.push(trial) === 1) throw new Error("disk full");
    return {};
  };
  await expect(play(trialsOf(), {}, end)).rejects.toThrow("disk full");
  expect(ended).toHaveLength(4);
});
