import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { arm, writeRun } from "../report/support.ts";
import { writeJob, writeTrial } from "../support/job.ts";
import { tempProject } from "../support/project.ts";

const STUDY = packagePath("../shared/data/github-study.csv");

function projectWithRuns() {
  const project = tempProject();
  const trials = writeRun(join(project.dir, "now"), [...arm("mcp", "P F ".repeat(8)), ...arm("cli", "P ".repeat(16))]);
  writeRun(join(project.dir, "before"), [...arm("mcp", "P ".repeat(16)), ...arm("cli", "P ".repeat(16))]);
  return { ...project, trials };
}

test("a published study's Harbor jobs give the figures that SciPy does", async ({ skip }) => {
  skip(!existsSync(STUDY), "the study's data is not on this machine");
  const { dir, cli } = tempProject();
  const rows = parse(readFileSync(STUDY), { columns: true, cast: true });
  for (const name of new Set(rows.map((row) => row.arm))) {
    writeJob(join(dir, "jobs", name), { trials: rows.filter((row) => row.arm === name) });
  }
  const { answers, arms, comparisons } = JSON.parse(
    (await cli(["report", "jobs", "--format=json", "--baseline=cli"])).stdout,
  );
  expect(arms.map(({ passed, trials }) => `${passed}/${trials}`)).toEqual([
    "85/85",
    "73/85",
    "74/85",
    "71/85",
    "70/85",
  ]);
  const reference = {
    axi: [0.1412, -0.0323, 0.3146, 0.965, 0.9, 1.036],
    "mcp-no-toolsearch": [0.0118, -0.1567, 0.1802, 2.036, 1.373, 3.018],
    "mcp-with-code-mode": [-0.0235, -0.1378, 0.0908, 1.744, 1.345, 2.261],
    "mcp-with-toolsearch": [-0.0353, -0.2449, 0.1743, 1.767, 1.142, 2.734],
  };
  expect(answers).toMatchObject([
    { pick: "axi", text: expect.stringContaining("On these 17 tasks, axi passes more often") },
  ]);
  // This arm and cli each fail a task outright that the other always passes.
  expect(comparisons.at(-1).on_these_tasks.verdict).toBe("mixed");
  expect(comparisons.map((each) => each.arm)).toEqual(Object.keys(reference));
  for (const { arm: name, tasks, pass_rate_difference: gap, cost_ratio: ratio, verdict } of comparisons) {
    const [value, low, high, ...cost] = reference[name];
    expect([tasks, verdict, gap.value]).toEqual([17, "no clear difference", expect.closeTo(value, 4)]);
    expect(gap.low <= low && gap.high >= high).toBe(true);
    expect((gap.high - gap.low) / (high - low)).toBeLessThanOrEqual(1.5);
    expect([ratio.value, ratio.low, ratio.high]).toEqual(cost.map((figure) => expect.closeTo(figure, 3)));
  }
});

test("the run's own baseline is the default, and an unknown one is refused with the choices", async () => {
  const { cli } = projectWithRuns();
  expect((await cli(["report", "now"])).stdout).toContain("Passing, against mcp");
  expect(await cli(["report", "now", "--baseline", "mpc"])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("Choose one of: mcp, cli."),
  });
});

test("--output takes its format from the file's ending, unless --format says otherwise", async () => {
  const { cli, read } = projectWithRuns();
  expect(await cli(["report", "now", "--output", "out/a.HTML"])).toMatchObject({ exitCode: 0, stdout: "" });
  expect(read("out/a.HTML")).toMatch(/^<!doctype html>/);
  await cli(["report", "now", "--output", "b.html", "--format", "csv"]);
  expect(parse(read("b.html"), { columns: true })).toHaveLength(32);
  expect(await cli(["report", "now", "--output", "out"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("cannot be written"),
  });
});

test("several runs are pooled, and the report says so", async () => {
  const { stdout } = await projectWithRuns().cli(["report", "now", "before"]);
  expect(stdout).toMatch(/pools 2 runs.*24\/32/s);
});

/** A folder of another tool's jobs, with one for each of these tasks. */
function jobsByTask(dir, tasks, job = {}) {
  for (const [index, task] of [...tasks].entries())
    writeJob(join(dir, `${job.name ?? "job"}-${index}`), { ...job, trials: [{ task }] });
}

test("two folders of another tool's one-task jobs are two arms, and the first is the baseline", async () => {
  const { dir, cli } = tempProject();
  jobsByTask(join(dir, "plain"), "abcdef", { name: "monday" });
  jobsByTask(join(dir, "mcp"), "abcdef", { name: "tuesday" });
  const { arms, comparisons } = JSON.parse((await cli(["report", "plain/", "mcp/", "--format", "json"])).stdout);
  expect(arms).toMatchObject([
    { arm: "plain", tasks: 6 },
    { arm: "mcp", tasks: 6 },
  ]);
  expect(comparisons).toMatchObject([{ arm: "mcp", baseline: "plain", tasks: 6 }]);
});

test.each([
  ["folders of one name are told apart", ["old/jobs", "new/jobs"], "ab", {}, ["old/jobs", "new/jobs"]],
  ["jobs that share a task are arms themselves", ["a", "b"], "aa", {}, ["job-0", "job-1"]],
  ["jobs that name their arm keep it", ["a", "b"], "ab", { connectors: { hub: "cli" } }, ["cli"]],
])("of another tool's folders, %s", async (_, folders, tasks, job, expected) => {
  const { dir, cli } = tempProject();
  for (const folder of folders) jobsByTask(join(dir, folder), tasks, job);
  const { arms } = JSON.parse((await cli(["report", ...folders, "--format", "json"])).stdout);
  expect(arms.map((each) => each.arm)).toEqual(expected);
});

test("a corrupt trial is an error with its path, and the rest are reported", async () => {
  const { cli, trials } = projectWithRuns();
  // A real trial has Harbor's config beside its record.
  writeTrial(trials[0].dir, { task: "task-1", agent: "opencode", model: "model" });
  writeFileSync(join(trials[0].dir, "connector-evals.json"), '{"task": ');
  const summary = JSON.parse((await cli(["report", "now", "--format", "json"])).stdout);
  expect(summary.errors).toMatchObject([
    { cause: "corrupt file", example: { message: expect.stringContaining(trials[0].dir) } },
  ]);
  expect(summary.trials).toHaveLength(32);
  expect(summary.answers).toHaveLength(1);
});

test.each([
  ["0.5", 0],
  ["50%", 0],
  ["50.1%", 1],
  ["90", 2],
  ["most", 2],
  ["", 2],
])("--fail-under %j exits %i where half passed", async (rate, exitCode) => {
  expect(await projectWithRuns().cli(["report", "now", "--fail-under", rate])).toMatchObject({ exitCode });
});

test("a drop against an earlier run exits 1, and the Markdown is still written, with the reason", async () => {
  const { cli } = projectWithRuns();
  const { exitCode, stdout, stderr } = await cli(["report", "now", "--against", "before", "--format", "md"]);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/^Gate failed: mcp .* worse than in the earlier run/);
  expect(stdout).toMatch(/Gate failed.*\| mcp \| 8\/16 \|/s);
  expect(await cli(["report", "before", "--against", "now"])).toMatchObject({ exitCode: 0 });
  expect(await cli(["report", "now", "--against", "nowhere"])).toMatchObject({ exitCode: 2 });
});

test("the Markdown says what a gate could not judge, and that a run is unfinished", async () => {
  const { cli, dir } = projectWithRuns();
  writeRun(join(dir, "cut"), arm("mcp", "F F"), { name: "cut", finished_at: null });
  const { exitCode, stdout } = await cli(["report", "cut", "--against", "before", "--format", "md"]);
  expect(exitCode).toBe(3);
  expect(stdout).toMatch(/Gate cannot decide:.*Gate:.* too few attempts.*Warning:.* The run "cut" is unfinished/s);
  expect((await cli(["report", "now"])).stdout).not.toContain("unfinished");
});
