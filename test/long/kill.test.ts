import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cheapProject, descendants, expectGone, isBridge, ORACLE, RUN, until } from "../run/support.ts";
import { taskFiles } from "../support/shop.ts";

const ATTEMPTS = 4;
const PLANNED = ["buy", "refund"].flatMap((task) =>
  ["cli", "cli-v2"].flatMap((arm) => Array.from({ length: ATTEMPTS }, (_, index) => `${task} ${arm} ${index + 1}`)),
);

// A moment is a number of events and then a delay, so that it falls inside the run on a machine of any speed.
const MOMENTS = fc.sample(
  fc.noBias(
    fc.record({
      events: fc.integer({ min: 1, max: 24 }),
      ms: fc.integer({ min: 0, max: 150 }),
      victim: fc.constantFrom("cli", "cli", "bridge"),
    }),
  ),
  { seed: 8, numRuns: 20 },
);

const slot = ({ task, arm, attempt }) => `${task} ${arm} ${attempt}`;

test("runs that are killed at 20 random moments resume to exactly the planned trials, and leave no process", async () => {
  const project = cheapProject(
    `connectors: [cli, cli-v2]\nn_attempts: ${ATTEMPTS}\nn_concurrent_trials: 3\n${ORACLE}`,
    {
      ...taskFiles("refund"),
      "apps/shop/cli/setup.sh": "#!/bin/bash\nsleep 600 > /dev/null 2>&1 &\n",
      "apps/shop/cli/teardown.sh": "#!/bin/bash\ntrue\n",
    },
  );
  /** The folder of every trial that was ever seen finished. Each must last to the end. */
  const finished = new Set();
  const moments = [...MOMENTS];
  while (moments.length > 0) {
    const moment = moments[0];
    const { child, events } = project.start();
    await until(() => events.length >= moment.events || child.exitCode !== null);
    await sleep(moment.ms);
    // Held still, the CLI starts nothing between the listing and the kill.
    child.kill("SIGSTOP");
    const processes = descendants(child.pid);
    const bridge = moment.victim === "bridge" && processes.find(isBridge);
    if (bridge) process.kill(bridge.pid, "SIGKILL");
    child.kill(bridge ? "SIGCONT" : "SIGKILL");
    const { exitCode, signal, stderr } = await child;
    // A run that ended first does not count as killed. The next command starts another.
    if (exitCode !== 0) {
      expect(signal ?? stderr).toMatch(bridge ? /^The bridge to Harbor died/ : /^SIGKILL$/);
      moments.shift();
    }
    await expectGone(processes);
    const told = events.filter(({ event, outcome }) => event === "trial" && outcome === "passed");
    for (const { dir } of [...told, ...project.records()]) finished.add(dir);
  }
  expect((await project.cli(RUN)).exitCode).toBe(0);

  const records = project.records();
  const runs = [...new Set(records.map(({ dir }) => dirname(dirname(dir))))];
  expect(project.manifests()).toEqual(runs.map(() => expect.objectContaining({ finished_at: expect.any(String) })));
  for (const run of runs) {
    const trials = records.filter(({ dir }) => dir.startsWith(`${run}/`));
    expect(trials.map(slot).sort()).toEqual(PLANNED);
    const { stdout } = await project.cli(["report", run, "--format", "json"]);
    expect(JSON.parse(stdout).trials.map(({ outcome }) => outcome)).toEqual(PLANNED.map(() => "passed"));
    expect(readdirSync(run).filter((name) => /^\.(incoming|owner)$/.test(name))).toEqual([]);
  }
  expect(records.map(({ dir }) => dir)).toEqual(expect.arrayContaining([...finished]));
  // No finished trial was run a second time and put aside.
  expect(project.inHistory("*").filter(({ outcome }) => outcome !== "error")).toEqual([]);
  const jobs = project.glob("jobs/*/*/result.json").map((path) => JSON.parse(project.read(path)));
  expect(jobs.map(({ stats }) => stats.n_completed_trials)).toEqual(Array(runs.length * 2).fill(PLANNED.length / 2));
});
