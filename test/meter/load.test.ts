import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InputError } from "../../src/base/errors.ts";
import { loadTrials } from "../../src/meter/load.ts";
import { knownApps } from "../../src/project/apps.ts";
import { bash, trajectoryOf, writeJob, writeTree } from "../support/job.ts";
import { counts, meter } from "../support/meter.ts";
import { tempDir, tempProject } from "../support/project.ts";

const load = (...dirs) => loadTrials(dirs, () => new Map());
const manifest = { format: 1, name: "run", arms: ["skill"], baseline: "skill", skipped: [], history_cost_usd: 2 };

async function ownRun() {
  const root = tempDir();
  const record = { ...(await meter()), arm: "skill" };
  const trial = { files: { "connector-evals.json": record } };
  const dirs = writeJob(join(root, "run/skill"), { connectors: { hub: "cli" }, trials: [trial, trial, trial] });
  writeTree(root, { "run/run.json": manifest, "run/.history/old/connector-evals.json": record });
  return { root, dirs, record };
}

test("our own run is read from its records, without its history or the project's apps", async () => {
  const { root, dirs, record } = await ownRun();
  const { trials, runs } = await loadTrials([root], () => expect.unreachable());
  expect(trials).toEqual(dirs.map((dir) => ({ ...record, dir })));
  expect(runs).toMatchObject([{ dir: join(root, "run"), baseline: "skill", history_cost_usd: 2 }]);
});

test("a trial that is named twice counts once", async () => {
  const { root, dirs } = await ownRun();
  symlinkSync(join(root, "run"), join(root, "latest"));
  const { trials, runs } = await load(root, join(root, "latest/skill"), dirs[0]);
  expect([trials.length, runs.length]).toEqual([3, 1]);
});

test("a corrupt or missing record is an error in its job's arm", async () => {
  const { root, dirs } = await ownRun();
  writeTree(dirs[1], { "connector-evals.json": { outcome: "passed" } });
  rmSync(join(dirs[2], "connector-evals.json"));
  expect((await load(root)).trials).toMatchObject([
    { outcome: "passed" },
    { arm: "skill", task: "task", error: { cause: "corrupt file", message: expect.stringContaining(dirs[1]) } },
    { arm: "skill", error: { cause: "interrupted" } },
  ]);
});

test.each([
  [{ connectors: { a: "mcp", b: "mcp" } }, "mcp"],
  [{ connectors: { b: "mcp", a: "cli" } }, "a=cli,b=mcp"],
  [{}, "my-job"],
])("another tool's job with %j is the arm %j", async (job, arm) => {
  const dir = join(tempDir(), "my-job");
  writeJob(dir, { ...job, trials: [{}] });
  expect((await load(dir)).trials).toMatchObject([{ arm, agent: "claude-code", model: "test/model", identity: null }]);
});

test("another tool's skill job is not pooled with its cli job", async () => {
  const root = tempDir();
  writeJob(join(root, "a"), { connectors: { hub: "cli" }, trials: [{}] });
  writeJob(join(root, "b"), { connectors: { hub: "cli" }, skills: ["skills/hub"], trials: [{}] });
  expect((await load(root)).trials.map((trial) => trial.arm)).toEqual(["cli", "skill"]);
  // --against pairs arms by name, so a name must not depend on what else is read.
  expect((await load(join(root, "b"))).trials).toMatchObject([{ arm: "skill" }]);
});

test("another tool's job is metered from its trajectories, with the project's app.yaml", async () => {
  const { dir } = tempProject({ "apps/hub/app.yaml": "hosts: [api.hub.test]\ncommands: [hb]" });
  const trajectory = trajectoryOf([{ name: "mcp__my-server__get" }, bash("hb list")]);
  writeJob(join(dir, "jobs/a"), { connectors: { hub: "mcp" }, servers: ["my-server"], trials: [{ trajectory }] });
  const [trial] = (await loadTrials([dir], () => knownApps(dir))).trials;
  expect(trial).toMatchObject({ evidence: "trajectory", outcome: "escaped", escapes: [{ detail: "hb list" }] });
  expect(counts(trial)).toEqual({ get: [1, 0] });
});

test("another tool's pass with no call is no pass, where the calls would show and the task needs one", async () => {
  const { dir } = tempProject({ "easy/task.toml": "[connector_evals]\nguessable = true\n" });
  const trajectory = trajectoryOf([bash("python3 read_the_database.py")]);
  const read = trajectoryOf([{ name: "ReadMcpResourceTool", input: { server: "hub", uri: "hub://a" } }]);
  const mcp = { connectors: { hub: "mcp" }, servers: ["hub"], trajectory };
  const trials = [mcp, { ...mcp, trajectory: read }, { ...mcp, agent: "other" }, { trajectory, servers: ["hub"] }];
  const dirs = writeJob(join(dir, "job"), { trials: [...trials, { connectors: { hub: "cli" }, trajectory }, mcp] });
  const result = JSON.parse(readFileSync(join(dirs[5], "result.json"), "utf8"));
  result.config.task.path = join(dir, "easy");
  writeTree(dirs[5], { "result.json": result });

  const found = (await load(join(dir, "job"))).trials;
  expect(found.map(({ outcome }) => outcome)).toEqual(["escaped", ...Array(5).fill("passed")]);
  expect(counts(found[1])).toEqual({ "resources/read": [1, 0] });
});

test("another tool's job is judged by its harness's own log too", async () => {
  const dir = join(tempDir(), "job");
  const state = { input: { command: "hub list" }, output: "[]" };
  const trials = [
    {
      "agent/opencode/xdg-data/opencode/log/opencode.log":
        'timestamp=0 level=WARN run=1 message="server unavailable" key=hub status=failed',
    },
    { "agent/opencode.txt": [{ type: "tool_use", part: { tool: "bash", callID: "a", state } }] },
  ].map((files) => ({ files }));
  writeJob(dir, { agent: "opencode", connectors: { hub: "mcp" }, servers: ["hub"], trials });
  expect((await load(dir)).trials).toMatchObject([
    { outcome: "error", cause: "tools missing", started: false },
    { outcome: "escaped", cause: "escape", escapes: [{ detail: "hub list" }] },
  ]);
});

test("another tool's corrupt files are errors with their paths and the job's labels", async () => {
  const dir = join(tempDir(), "job");
  const broken = [{ "result.json": '{"task_na', "config.json": "" }, { "agent/trajectory.json": "[" }, {}];
  const dirs = writeJob(dir, { connectors: { hub: "mcp" }, trials: broken.map((files) => ({ files })) });
  const label = { task: "task", arm: "mcp", agent: "claude-code", model: "test/model" };
  expect((await load(dir)).trials).toMatchObject([
    { ...label, outcome: "error", error: { message: expect.stringContaining(join(dirs[0], "result.json")) } },
    { ...label, outcome: "error", error: { message: expect.stringContaining("agent/trajectory.json") } },
    { ...label, outcome: "passed" },
  ]);
});

test("a folder with no trials is refused, with what was expected", async () => {
  const dir = tempDir();
  writeJob(join(dir, "empty"), { trials: [] });
  await expect(load(dir)).rejects.toThrow(/no trials here.*Harbor job/);
  await expect(load(join(dir, "absent"))).rejects.toThrow(InputError);
});
