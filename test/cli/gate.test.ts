import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import packageJson from "../../package.json" with { type: "json" };
import { packagePath } from "../../src/base/package.ts";
import { arm, writeRun } from "../report/support.ts";
import { cheapProject, PAID, RUN, until } from "../run/support.ts";
import { writeJob, writeTree } from "../support/job.ts";
import { tempProject } from "../support/project.ts";

const [P10, F10] = ["PPPPPPPPPP ", "FFFFFFFFFF "];
const sound = (name) => arm(name, P10.repeat(15));
const AGAINST = ["--against", "before"];

function projectWith(trials, manifest = {}) {
  const project = tempProject();
  writeRun(join(project.dir, "before"), [...sound("mcp"), ...sound("cli")]);
  writeRun(join(project.dir, "now"), trials, manifest);
  return { ...project, report: (...args) => project.cli(["report", "now", ...args]) };
}

test("five broken tasks exit 1, and are named on standard error and at the top of the report", async () => {
  const { report, read } = projectWith([...sound("mcp"), ...arm("cli", F10.repeat(5) + P10.repeat(10))]);
  const names = (lead) => [1, 2, 3, 4, 5].map((task) => `${lead}task-${task}: 10/10 → 0/10\n`).join("");
  const markdown = await report(...AGAINST, "--format", "md");
  expect(markdown).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(names("  ").trimEnd()) });
  expect(markdown.stdout).toMatch(
    new RegExp(`^# Connector report\n\n> \\*\\*Gate failed:\\*\\* cli .*\n${names("> - ")}\n`),
  );
  const table = await report("--fail-if-worse");
  expect(table).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(names("  ")) });
  expect(await report("--fail-if-worse", "--baseline", "cli")).toMatchObject({ exitCode: 0, stderr: "" });
  expect(await report(...AGAINST, "--output", "out.xml")).toMatchObject({ exitCode: 1 });
  expect(read("out.xml")).toContain('tests="30" failures="5"');
  const { gate } = JSON.parse((await report(...AGAINST, "--format", "json")).stdout);
  expect(gate.findings[0].tasks[0]).toMatchObject({
    task: "task-1",
    arm: "cli",
    before: { passed: 10 },
    after: { passed: 0, scored: 10 },
  });
});

test("a second --against is refused", async () => {
  expect(await projectWith(sound("mcp")).report(...AGAINST, "--against", "now")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Give --against once"),
  });
});

test("a terminal gets the gate's lines once, and another terminal gets them too", async () => {
  const { dir } = projectWith([...sound("mcp"), ...arm("cli", F10 + P10.repeat(14))]);
  const spawn = `import pty, subprocess, sys, os
(one, out), (two, other) = pty.openpty(), pty.openpty()
subprocess.Popen(sys.argv[2:], stdout=out, stderr=out if sys.argv[1] == "same" else other)
for fd in out, other: os.close(fd)
for fd in one, two:
    try:
        while data := os.read(fd, 4096): os.write(1, data)
    except OSError: pass`;
  const times = async (terminal, ...flags) => {
    const command = [
      process.execPath,
      packagePath(packageJson.bin[packageJson.name]),
      "report",
      "now",
      ...AGAINST,
      ...flags,
    ];
    const { stdout } = await execa("python3", ["-c", spawn, terminal, ...command], { cwd: dir });
    return stdout.split("task-1: 10/10 → 0/10").length - 1;
  };
  expect([await times("same"), await times("other"), await times("same", "--output", "out.md")]).toEqual([1, 2, 1]);
});

test("149 errors and one pass exit 3 under every gate", async () => {
  const { report } = projectWith([...sound("mcp"), ...arm("cli", `PEEEEEEEEE ${"EEEEEEEEEE ".repeat(14)}`)]);
  for (const gate of [AGAINST, ["--fail-under", "0.9"], ["--fail-if-worse"]]) {
    expect(await report(...gate)).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(/^Gate cannot decide: cli/),
    });
  }
  expect(await report()).toMatchObject({ exitCode: 0 });
});

test.each([
  ["an arm", sound("mcp"), /cli .* is only in the earlier run/],
  [
    "9 of 15 tasks",
    [...sound("mcp"), ...arm("cli", P10.repeat(6))],
    /cli .* lacks 9 tasks of the earlier run: task-7,/,
  ],
])("a run that lacks %s exits 3, unless that was meant", async (_, trials, reason) => {
  const { report } = projectWith(trials);
  expect(await report(...AGAINST)).toMatchObject({ exitCode: 3, stderr: expect.stringMatching(reason) });
  expect(await report(...AGAINST, "--allow-removed")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringMatching(reason),
  });
});

test("a run that is unfinished for one error passes, and for no known reason does not", async () => {
  const erred = projectWith([...sound("mcp"), ...arm("cli", P10.repeat(15).replace("P", "E"))], { finished_at: null });
  expect(await erred.report(...AGAINST)).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("1 trial") });
  const cut = projectWith([...sound("mcp"), ...sound("cli")], { finished_at: null });
  expect(await cut.report(...AGAINST, "--allow-removed")).toMatchObject({ exitCode: 3 });
});

test("a stored run lacks no trial until one is taken out, and then it is cut short, error or not", async () => {
  const { dir, cli } = tempProject();
  cpSync(packagePath("test/fixtures/stored-run"), join(dir, "run"), { recursive: true });
  const said = async (folder) => (await cli(["report", folder, "--fail-under", "0"])).stderr;
  expect(await said("run")).not.toContain("stopped before");
  rmSync(join(dir, "run/mcp--demo/demo-lookup__c1c41b47d8db"), { recursive: true });
  expect(await said("run")).toContain('"study" stopped before');
  expect(await said("run/mcp--demo")).toContain('"mcp--demo" stopped before');
});

test("another tool's job that stopped early exits 3", async () => {
  const { dir, cli } = tempProject();
  writeJob(join(dir, "job"), { trials: [{}, {}] });
  expect(await cli(["report", "job", "--fail-under", "1"])).toMatchObject({ exitCode: 0 });
  writeTree(dir, { "job/result.json": { n_total_trials: 3 } });
  expect(await cli(["report", "job", "--fail-under", "1"])).toMatchObject({ exitCode: 3 });
});

test("a killed run exits 3, and once resumed, its gate names the task on which an arm is worse", async () => {
  const project = cheapProject(`${PAID}connectors: [cli, cli-v2]\nn_attempts: 4\nn_concurrent_trials: 1\n`, {
    acts: "pass\nwrong\nwait",
  });
  const { child } = project.start();
  await until(() => project.acted().length === 3 && project.records().length === 2);
  child.kill("SIGKILL");
  await child;
  const killed = await project.cli(["report", "jobs", "--fail-under", "0"]);
  expect(killed).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("stopped before all its trials ran") });
  expect(await project.cli([...RUN, "--against", "jobs"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("only trials of the run that this command goes on with"),
  });
  // The arms take turns to go first.
  project.write({ acts: "wrong\npass\npass\nwrong\nwrong\npass" });
  const { exitCode, stdout, stderr } = await project.cli([...RUN, "--fail-if-worse"]);
  expect(exitCode, stderr).toBe(1);
  for (const output of [stdout, stderr]) expect(output).toMatch(/Gate failed: cli-v2 .* buy: 4\/4 → 0\/4/s);
  expect(await project.cli(["report", "jobs", "--fail-under", "0"])).toMatchObject({ exitCode: 0, stderr: "" });
});

test("--fail-if-worse with one arm is refused before anything runs", async () => {
  const { cli, glob } = cheapProject(`${PAID}connector: cli\n`);
  expect(await cli([...RUN, "--fail-if-worse"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("only one"),
  });
  expect(glob("jobs/**")).toEqual([]);
});
