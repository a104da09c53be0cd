import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { planRun } from "../../src/plan/plan.ts";
import { prepareRun } from "../../src/prepare/prepare.ts";
import { readStudy } from "../../src/project/study.ts";
import { labelKey } from "../../src/store/reuse.ts";
import { cheapProject, RUN } from "../run/support.ts";
import { demo, tempProject } from "../support/project.ts";

// A real run of this config made the stored one, with its paths then replaced by /project and /cache. It pins format 1:
// never make it again, but add another beside it for a new format.
const CONFIG = `environment_type: local
connectors: [mcp, cli]
n_concurrent_trials: 1
max_retries: 1
tasks: [{path: tasks/demo-lookup}]
agents: [{name: oracle}, {import_path: 'paid:Paid', model_name: test/paid}]
`;
const STORED = "jobs/study-stored";

function storedProject() {
  const project = cheapProject("", { "configs/study.yaml": CONFIG }, demo("lookup"));
  cpSync(packagePath("test/fixtures/stored-run"), join(project.dir, STORED), { recursive: true });
  return project;
}

test("report opens the stored run whole", async () => {
  const { cli } = storedProject();
  const { trials, arms, notes } = JSON.parse((await cli(["report", STORED, "--format", "json"])).stdout);
  expect(trials.map(({ agent, arm, outcome }) => `${agent} ${arm} ${outcome}`).sort()).toEqual([
    "oracle cli passed",
    "oracle mcp passed",
    "paid:Paid cli error",
    "paid:Paid mcp failed",
  ]);
  for (const trial of trials.filter(({ agent }) => agent === "oracle"))
    expect(trial.connector_calls).toBeGreaterThan(0);
  expect(arms).toContainEqual(expect.objectContaining({ arm: "mcp", model: "test/paid", mean_cost_usd: 1 }));
  expect(JSON.stringify(notes)).toContain("$1.00 on trials that were run again");
});

test("the stored run resumes, and only its error runs again", async () => {
  const { dir, cli, records, acted, inHistory, manifests } = storedProject();
  // Identities rightly follow the toolbox's pins and the demo's files, so the records get today's.
  const study = readStudy(join(dir, "configs/study.yaml"), {});
  const { trials } = await prepareRun(study, planRun(study));
  for (const { dir, ...record } of records()) {
    const { identity } = trials.find(({ label }) => labelKey(label) === labelKey(record));
    writeFileSync(join(dir, "connector-evals.json"), JSON.stringify({ ...record, identity }));
  }
  const [{ commands, started_at }] = manifests();
  const { exitCode, stderr } = await cli(RUN);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("Reusing 3 finished trials")]);
  expect([acted().length, records().length, inHistory("retried").length, inHistory("*").length]).toEqual([1, 4, 2, 2]);
  expect(manifests()).toMatchObject([
    { started_at, commands: { [Object.keys(commands)[0]]: "finished" }, history_cost_usd: 2 },
  ]);
});

test("a paid trial of format 1 keeps its grade until the user chooses to pay again", async () => {
  const { cli, records, acted, glob, read } = storedProject();
  const paid = () => records().find(({ agent, arm }) => agent === "paid:Paid" && arm === "mcp");
  const stored = () => glob("jobs/*/*/*/**").map(read);
  const [before, files] = [paid(), stored()];
  const said = expect.stringMatching(/cannot be regraded.*an earlier release stored it/);
  expect(await cli(["regrade", "configs/study.yaml"])).toMatchObject({ exitCode: 3, stderr: said });
  expect(stored()).toEqual(files);

  expect(await cli(RUN)).toMatchObject({ exitCode: 3, stderr: said });
  expect([acted().length, records().length, paid().dir, paid().outcome]).toEqual([1, 4, before.dir, "failed"]);
  expect([(await cli([...RUN, "--rerun"])).exitCode, acted().length, records().length]).toEqual([0, 2, 4]);
  expect(paid().dir).not.toBe(before.dir);
});

// scripts/store-run.mjs made this one, in which the check of "order" was corrected and the run regraded.
test("the stored run of format 2 opens whole, and is graded again from what it kept", async () => {
  const { dir, cli, records, write, read, glob } = tempProject();
  cpSync(packagePath("test/fixtures/stored-project"), dir, { recursive: true });
  cpSync(packagePath("test/fixtures/stored-run-2"), join(dir, STORED), { recursive: true });
  const { trials, arms, notes } = JSON.parse((await cli(["report", STORED, "--format", "json"])).stdout);
  expect(trials.map(({ task, outcome }) => `${task} ${outcome}`).sort()).toEqual(["count failed", "order passed"]);
  expect(arms).toMatchObject([{ arm: "cli", mean_cost_usd: 1, did_not_start: 0 }]);
  expect(JSON.stringify(notes)).toContain("Known spending: $2.00.");
  expect(glob("jobs/**").filter((path) => /"(file:\/\/)?\/(home|Users|work|tmp)\/./.test(read(path)))).toEqual([]);

  // What goes into a hash may change from one version to the next, so the records get today's for their agent's part.
  const study = readStudy(join(dir, "configs/study.yaml"), {});
  const planned = (await prepareRun(study, planRun(study))).trials;
  for (const { dir, ...record } of records()) {
    const { agent } = planned.find(({ label }) => labelKey(label) === labelKey(record)).inputs;
    writeFileSync(
      join(dir, "connector-evals.json"),
      JSON.stringify({ ...record, inputs: { ...record.inputs, agent } }),
    );
  }
  for (const task of ["count", "order"]) {
    const path = `tasks/${task}/tests/test.sh`;
    write({ [path]: read(path).replace('"$total.00"', '"$total" -a 1').replace('= "$count"', '-lt "$count"') });
  }
  const { exitCode, stderr } = await cli(["regrade", "configs/study.yaml"]);
  expect([exitCode, records()], stderr).toMatchObject([
    0,
    [
      { task: "count", outcome: "passed", regrades: 1 },
      { task: "order", outcome: "passed", regrades: 2 },
    ],
  ]);
  const earlier = glob("jobs/*/.history/regraded/*/order*/*/connector-evals.json");
  expect(earlier.map((path) => JSON.parse(read(path)).outcome)).toEqual(["failed", "passed"]);
});

test("a newer format is refused by report and by resume", async () => {
  const { dir, cli } = storedProject();
  const file = join(dir, STORED, "run.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), format: 99 }));
  for (const args of [["report", STORED], RUN]) {
    expect(await cli(args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/has format 99.*Upgrade/) });
  }
});
