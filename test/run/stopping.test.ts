import { expect, test } from "vitest";
import { CHECKPOINT, checkKilled } from "./killed.ts";
import { cheapProject, descendants, expectGone, isBridge, ORACLE, PAID, RUN, until } from "./support.ts";

const TEARDOWN = { "apps/shop/cli/teardown.sh": "#!/bin/bash\necho torn down\n" };
const teardownLog = (trial) => trial.file("scripts/shop-cli-teardown.log");

test("an interrupt runs teardowns, reports and exits 130; meanwhile a second process is refused", async () => {
  const project = cheapProject(`connector: cli\nn_attempts: 4\nn_concurrent_trials: 2\n${PAID}`, {
    ...TEARDOWN,
    acts: "pass\nwait\nstubborn",
  });
  const child = project.cli(RUN);
  await until(() => project.acted().length === 3);
  // It has no terminal, as under nohup, so it goes on.
  child.kill("SIGHUP");
  const second = await project.cli(RUN);
  expect([second.exitCode, second.stderr]).toEqual([2, expect.stringContaining(`by process ${child.pid} on`)]);

  const processes = descendants(child.pid);
  child.kill("SIGTERM");
  const { exitCode, stdout, stderr } = await child;
  expect([exitCode, project.acted().length]).toEqual([130, 3]);
  expect(stdout).toMatch(/1\/1[\s\S]*Report: /);
  expect(stderr).toContain("The same command runs them.");
  // The stubborn agent ignores being cancelled and ends with no answer, which is not a failure of its own.
  expect(project.records()).toMatchObject([{ outcome: "passed" }]);
  expect(project.inHistory("interrupted").map(teardownLog)).toEqual(["torn down\n", "torn down\n"]);
  expect(project.manifests()).toMatchObject([{ finished_at: null, history_cost_usd: 2 }]);
  await expectGone(processes);
});

test("an interrupt lets a running teardown end", async () => {
  const project = cheapProject(`connector: cli\nn_attempts: 2\nn_concurrent_trials: 1\n${PAID}`, {
    "apps/shop/cli/teardown.sh": "#!/bin/bash\nsleep 4\necho torn down\n",
  });
  const { child } = project.start();
  await until(() => descendants(child.pid).some(({ command }) => command.startsWith("sleep 4")));
  child.kill("SIGINT");
  expect((await child).exitCode).toBe(130);
  expect(project.glob("jobs/**/*-teardown.log").map(project.read)).toEqual(["torn down\n"]);
});

test("an interrupt waits for the verdict on work that is paid for, and says so", async () => {
  const project = cheapProject(`connector: cli\nn_attempts: 2\nn_concurrent_trials: 1\n${PAID}`, {
    "tasks/buy/tests/test.sh": "#!/bin/bash\nsleep 600\necho 1 > /logs/verifier/reward.txt\n",
    ...TEARDOWN,
  });
  const { child, events } = project.start();
  const verifier = () => descendants(child.pid).find(({ command }) => command.startsWith("sleep 600"));
  await until(verifier);
  child.kill("SIGINT");
  await until(() => events.some(({ text }) => /^Waiting up to 27 s for the verdict on buy \(cli\)/.test(text)));
  process.kill(verifier().pid);
  expect((await child).exitCode).toBe(130);
  expect([project.records(), project.inHistory("*")]).toMatchObject([[{ outcome: "passed" }], []]);
  expect(project.glob("jobs/*/*/result.json")).toHaveLength(1);
});

test("a killed trial keeps its logs and cost, without a key that was rotated since", () => checkKilled("local"));

test.each([
  ["Harbor", "block", () => {}],
  [
    "the sandbox",
    "wait",
    (processes) => process.kill(processes.findLast(({ command }) => command.includes("daemon")).pid, "SIGSTOP"),
  ],
])("an interrupt ends a run in which %s hangs", async (what, acts, freeze) => {
  const project = cheapProject(`connector: cli\n${PAID}`, { ...TEARDOWN, acts });
  const { child, events } = project.start();
  await until(() => descendants(child.pid).some(({ command }) => command.startsWith("sleep 600")));
  const processes = descendants(child.pid);
  freeze(processes);
  child.kill("SIGINT");
  expect((await child).exitCode).toBe(130);
  expect(events.at(-1)).toMatchObject({ event: "end", unfinished: 1 });
  const [trial] = project.inHistory("interrupted");
  expect(trial.file("agent/act.txt")).toBe(acts);
  if (what === "Harbor") expect(teardownLog(trial)).toBe("torn down\n");
  await expectGone(processes);
});

test("a second interrupt stops at once, and a dead bridge is named; neither leaves a process", async () => {
  const project = cheapProject(`connector: cli\n${PAID}`, { ...TEARDOWN, acts: "block" });
  const blocked = async () => {
    const run = project.start();
    await until(() => descendants(run.child.pid).some(({ command }) => command.startsWith("sleep 600")));
    return { ...run, processes: descendants(run.child.pid) };
  };
  const first = await blocked();
  await until(() => !first.child.kill("SIGINT"));
  expect([(await first.child).exitCode, first.events.at(-1).event]).toEqual([130, "message"]);
  await expectGone(first.processes);

  project.write({ acts: "wait" });
  const second = await blocked();
  await until(() => project.glob(CHECKPOINT).length > 0);
  process.kill(second.processes.find(isBridge).pid, "SIGKILL");
  expect(await second.child).toMatchObject({
    exitCode: 3,
    stderr: "The bridge to Harbor died (SIGKILL).\nFinished trials are kept, and the same command resumes.",
  });
  expect(project.inHistory("interrupted").map(teardownLog)).toEqual(["torn down\n"]);
  expect(project.inHistory("interrupted")).toMatchObject([{ usage: { cost_usd: 1 } }]);
  await expectGone(second.processes);
});

test("a hung setup.sh is an error that names it, and the other arm is whole", async () => {
  const { cli, records } = cheapProject(`connectors: [cli, cli-v2]\nscript_timeout_sec: 2\n${ORACLE}`, {
    "apps/shop/cli/setup.sh": "#!/bin/bash\nsleep 600\n",
  });
  const { exitCode, stderr } = await cli(RUN);
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("apps/shop/cli/setup.sh did not end within 2 s")]);
  expect(
    records()
      .map(({ outcome }) => outcome)
      .sort(),
  ).toEqual(["error", "passed"]);
});
