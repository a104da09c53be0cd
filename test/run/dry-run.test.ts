import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { taskFiles } from "../support/shop.ts";
import { cheapProject, PAID, RUN } from "./support.ts";

test("a dry run says what would run and be reused, and why, and the meter can run again", async () => {
  const tasks = Array.from({ length: 7 }, (_, index) => taskFiles(`task-${index}`));
  const project = cheapProject(`connectors: [cli, cli-v2]\n${PAID}`, Object.assign({}, ...tasks));
  const dryRun = async (...args) => (await project.cli([...RUN, "--dry-run", ...args])).stdout;
  expect(await dryRun()).toContain("A new run: 16 to run.");
  await project.cli(RUN);
  const files = () => project.glob("jobs/**").map((path) => [path, project.read(path)]);
  const before = files();

  project.write({ "tasks/buy/instruction.md": "Other.\n" });
  expect((await dryRun("--extend")).split("\n").slice(1, 4)).toEqual([
    expect.stringMatching(/^Going on with jobs\/study-\S+: 2 to run and 14 reused\.$/),
    "  2 to run (buy in cli, cli-v2): the task's instruction.md changed.",
    "  14 reused: unchanged.",
  ]);
  expect(JSON.parse(await dryRun("--extend", "--json", "-k", "2")).work).toMatchObject({
    ...{ dir: expect.stringContaining("jobs/study-"), run: 18, regrade: 0, reuse: 14, cannot_regrade: 0 },
    groups: [
      {
        action: "run",
        reason: "the task's instruction.md changed",
        trials: 2,
        tasks: ["buy"],
        arms: ["cli", "cli-v2"],
      },
      { action: "run", reason: "not run yet", trials: 16 },
      { action: "reuse", trials: 14 },
    ],
  });
  expect(JSON.parse(await dryRun("--json")).work).toMatchObject({ dir: null, run: 16 });
  expect(await dryRun()).toMatch(
    /A new run: 16 to run\.\nWith --extend, it would go on with \S+: 2 to run and 14 reused/,
  );
  expect(files()).toEqual(before);

  // As an earlier meter might have left it.
  const [{ dir, ...right }] = project.records();
  writeFileSync(join(dir, "connector-evals.json"), JSON.stringify({ ...right, outcome: "failed", reward: 0 }));
  const { exitCode, stderr } = await project.cli(["regrade", "configs/study.yaml"]);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("The meter reads 1 trial in another way")]);
  expect([project.records()[0], project.acted().length]).toEqual([{ ...right, dir, regrades: 1 }, 16]);
  expect(project.glob("jobs/*/.history/**").map((path) => JSON.parse(project.read(path)).outcome)).toEqual(["failed"]);
});
