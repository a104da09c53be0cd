import { dirname } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";
import { demo, tempProject } from "../support/project.ts";

const ARMS = ["cli", "mcp", "mcpc", "skill"];
const DEMO = ["run", "configs/demo.yaml", "-e", "local"];
const outcomes = (project) => Object.fromEntries(project.records().map(({ arm, outcome }) => [arm, outcome]));
const inEveryArm = (outcome) => Object.fromEntries(ARMS.map((arm) => [arm, outcome]));
const python = async (args, options) => execa((await installHarbor({ say() {} })).python, args, options);

test("a solution passes through each real connector, and Harbor's viewer reads the run", async () => {
  const project = tempProject({}, demo("write"));
  const { exitCode, stdout, stderr } = await project.cli(DEMO);

  expect(outcomes(project), stderr).toEqual(inEveryArm("passed"));
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/demo-write +1\/1 +1\/1 +1\/1 +1\/1/);
  expect(stdout).toMatch(/reference solutions[\s\S]*To run a real agent/);
  for (const { apps } of project.records()) expect(apps[0].tools.length).toBeGreaterThan(1);

  const viewer = await python([packagePath("test/run/viewer.py"), dirname(dirname(project.records()[0].dir))]);
  expect(JSON.parse(viewer.stdout)).toEqual(
    Object.fromEntries(ARMS.map((arm) => [`${arm}--demo`, { trials: 1, rewards: [1] }])),
  );
});

test("an agent that does nothing fails in every arm, and that is no error", async () => {
  const project = tempProject({}, demo("lookup"));
  const { exitCode } = await project.cli([...DEMO, "-a", "nop"]);
  expect(outcomes(project)).toEqual(inEveryArm("failed"));
  expect(exitCode).toBe(0);
});

test("a hybrid arm reaches each app in its own way", async () => {
  const project = tempProject({}, demo("cross-app"));
  await project.cli(["run", "configs/demo-hybrid.yaml", "-e", "local"]);
  const [{ arm, outcome, apps }] = project.records();
  expect([arm, outcome]).toEqual(["demo=mcp,demo-wiki=cli", "passed"]);
  expect(apps.map(({ tools }) => tools[0].name)).toEqual([
    expect.stringMatching(/^\w+_\w+$/),
    expect.stringMatching(/^wiki /),
  ]);
});

test("a broken connector stops its own arm from passing, and no other", async () => {
  const project = tempProject({}, demo("lookup"));
  project.write({
    "apps/demo/mcp/cell.yaml": project.read("apps/demo/mcp/cell.yaml").replace("test/mcp", "test/gone"),
    "apps/demo/skill/setup.sh": "#!/bin/bash\n# It no longer logs in.\n",
  });
  const { exitCode, stdout } = await project.cli([
    ...DEMO,
    ...["mcp", "cli", "skill"].flatMap((c) => ["--connector", c]),
  ]);
  expect(outcomes(project)).toEqual({ mcp: "error", cli: "passed", skill: "error" });
  expect(stdout).toMatch(/probe of app demo through mcp/);
  expect(exitCode).toBe(3);
});

test("Harbor's models accept the JobConfigs of every shipped config, with nothing dropped", async () => {
  const project = tempProject({}, ["apps", "tasks", "configs"]);
  const jobs = [];
  for (const config of project.glob("configs/*.yaml")) {
    const { stdout } = await project.cli(["run", config, "--dry-run", "--json"], { reject: true });
    jobs.push(...JSON.parse(stdout).jobs.map((job) => job.harbor));
  }
  const script = `
import json, sys
from harbor.models.job.config import JobConfig
jobs = json.load(sys.stdin)
print(sum(JobConfig.model_validate(job).model_fields_set == set(job) for job in jobs))`;
  expect(jobs.length).toBeGreaterThan(20);
  expect((await python(["-c", script], { input: JSON.stringify(jobs) })).stdout).toBe(String(jobs.length));
});
