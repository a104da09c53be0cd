import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { report } from "../../src/index.ts";
import { readEarlier } from "../../src/report/read.ts";
import { tempProject } from "../support/project.ts";
import { arm, writeRun } from "./support.ts";

/** The task passes in jobs/a, and is broken in jobs/b. */
function twoRuns(manifest = {}) {
  const { dir } = tempProject();
  writeRun(join(dir, "jobs/a"), arm("cli", "PPPPP"), { name: "a" });
  writeRun(join(dir, "jobs/b"), arm("cli", "FFFFF"), { name: "b", ...manifest });
  symlinkSync(join(dir, "jobs/a"), join(dir, "release"));
  const at = (path) => join(dir, path);
  return { at, gate: (dirs, against) => report(dirs.map(at), { against: at(against) }) };
}

test.each([
  [["jobs"], "jobs/a"],
  [["jobs"], "release"],
  [["jobs/b"], "jobs"],
  [["jobs/a", "jobs/b"], "jobs/a"],
])("%j against %s counts no trial on both sides", async (dirs, against) => {
  const { exitCode, notes, summary } = await twoRuns().gate(dirs, against);
  expect([exitCode, notes[1], summary.trials.length]).toEqual([1, "  task-1: 5/5 → 0/5", 5]);
});

test.each([
  [["jobs/a"], "jobs/a"],
  [["jobs/a"], "release"],
  [["jobs/a", "jobs/b"], "jobs"],
])("%j against %s leaves nothing to compare", async (dirs, against) => {
  await expect(twoRuns().gate(dirs, against)).rejects.toThrow("Give --against another run");
});

test("a run that goes on is left out of what it compares with, and so is what it lacks", async () => {
  const { at } = twoRuns({ finished_at: null });
  const { trials, runs, cutShort } = await readEarlier(at("jobs"), at("."), at("jobs/b"));
  expect([trials.map(({ outcome }) => outcome), runs, cutShort]).toEqual([Array(5).fill("passed"), ["a"], []]);
});
