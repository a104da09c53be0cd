import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cheapProject, PAID, RUN } from "./support.ts";

test("a run is extended by what is new, loses nothing to an edit, and is never reused once finished", async () => {
  const { cli, write, records, acted, inHistory, manifests } = cheapProject(`connectors: [cli]\n${PAID}`);
  const first = await cli(RUN);
  expect(first.exitCode).toBe(0);
  expect(first.stderr).toContain("1 trial will use a model. No earlier trial shows what that costs.");
  expect(first.stderr).toMatch(/^\[1\/1\] passed +buy +cli +paid:Paid #1 .* \$1\.000$/m);
  expect(first.stdout + first.stderr).not.toContain("\x1b");

  // The new arm errs, and its command then resumes without --extend and without dropping the first arm.
  write({ acts: "key" });
  const other = [...RUN, "--connector", "cli-v2"];
  const extended = await cli([...other, "--extend"]);
  expect([extended.exitCode, extended.stderr]).toEqual([3, expect.stringContaining("about $1.00")]);
  expect((await cli(other)).exitCode).toBe(0);
  expect(
    records()
      .map(({ arm, outcome }) => `${arm} ${outcome}`)
      .sort(),
  ).toEqual(["cli passed", "cli-v2 passed"]);
  expect(manifests()).toMatchObject([
    { arms: ["cli", "cli-v2"], baseline: "cli", history_cost_usd: 1, finished_at: expect.any(String) },
  ]);

  write({ "apps/shop/cli/instruction.md": "Use it well.\n" });
  expect((await cli([...RUN, "--extend"])).stderr).toContain("Moving 1 superseded trial to .history.");
  expect([acted().length, records().length, inHistory("superseded").length]).toEqual([4, 2, 1]);

  // Undoing the edit brings its trial back, and a damaged record costs only its own trial.
  write({ "apps/shop/cli/instruction.md": "Use shop through cli.\n" });
  writeFileSync(join(records().find(({ arm }) => arm === "cli-v2").dir, "connector-evals.json"), '{"identity": "');
  const undone = await cli([...other, "--connector", "cli", "--extend"]);
  expect(undone.stderr).toMatch(/Reusing 1 finished trial, the oldest from \d+ (s|min) ago/);
  expect(undone.stderr).toContain("has no readable record");
  expect([acted().length, records().length, inHistory("superseded").length]).toEqual([5, 2, 1]);

  expect((await cli(RUN)).stderr).toContain("has finished, so this is a new run");
  expect([acted().length, manifests().length]).toEqual([6, 2]);
});

test("a retry mends a rate limit and keeps its logs and cost, and a wrong answer stands", async () => {
  const { start, records, inHistory, manifests } = cheapProject(`connector: cli\n${PAID}`, { acts: "limit\nwrong" });
  const { child, events } = start(["-r", "3"]);
  expect((await child).exitCode).toBe(0);
  expect(records()).toMatchObject([{ outcome: "failed" }]);
  expect(inHistory("retried")).toMatchObject([{ error: { cause: "model provider" }, usage: { cost_usd: 1 } }]);
  expect(inHistory("retried")[0].file("agent/act.txt")).toBe("limit");
  expect(manifests()).toMatchObject([{ history_cost_usd: 1 }]);
  expect(events.filter(({ event }) => !["message", "phase"].includes(event))).toMatchObject([
    { event: "begin", arms: ["cli"], pending: 1, reused: 0, spent_usd: 0 },
    { event: "trial", outcome: "error", retrying: true },
    { event: "trial", outcome: "failed", retrying: false, dir: records()[0].dir },
    { event: "end", unfinished: 0, exit_code: 0 },
  ]);
  const phases = events.flatMap(({ phase }) => phase ?? []);
  expect(phases.slice(phases.lastIndexOf("probe") - 2)).toEqual([
    "teardown",
    "setup",
    "probe",
    "agent",
    "teardown",
    "verifier",
  ]);
});

test("a budget stops the run with its arms balanced, and a larger one goes on", async () => {
  const { cli, records, manifests, read, glob } = cheapProject(
    `connectors: [cli, cli-v2]\nn_attempts: 3\nmax_cost_usd: 3\n${PAID}`,
  );
  const arms = () =>
    records()
      .map(({ arm }) => arm)
      .sort()
      .join();
  const stopped = await cli(RUN);
  expect([stopped.exitCode, arms()]).toEqual([3, "cli,cli-v2"]);
  expect(stopped.stderr).toContain("Raise --max-cost");

  // A quick look reuses the run's trials, and leaves it unfinished.
  const look = await cli([...RUN, "-k", "1"]);
  expect([look.exitCode, arms()]).toEqual([0, "cli,cli-v2"]);
  expect(manifests()).toMatchObject([{ finished_at: null }]);
  expect([(await cli([...RUN, "--max-cost", "5.5"])).exitCode, arms()]).toEqual([3, "cli,cli,cli-v2,cli-v2"]);
  expect(JSON.parse(read(glob("jobs/*/cli--shop/result.json")[0])).stats).toMatchObject({
    n_completed_trials: 2,
    cost_usd: 2,
    evals: { "paid__test/paid__adhoc": { metrics: [{ mean: 1 }], pass_at_k: { 2: 1 } } },
  });

  // The earlier run shows that not even one round fits.
  const none = await cli([...RUN, "--fresh", "--max-cost", "1"]);
  expect([none.exitCode, records().length, manifests().length]).toEqual([3, 4, 2]);
  expect(none.stderr).toContain("6 trials ended in an error or did not run");
});
