import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { commitGrade, recoverGrades, stageGrade } from "../../src/store/grades.ts";
import { tempProject } from "../support/project.ts";

const kill = vi.hoisted(() => ({ after: Number.POSITIVE_INFINITY }));

vi.mock("node:fs", async (original) => {
  const real = await original<typeof fs>();
  const mortal = (name) => [
    name,
    (...args) => {
      if (kill.after-- <= 0) throw new Error("killed");
      return real[name](...args);
    },
  ];
  return { ...real, ...Object.fromEntries(["cpSync", "mkdirSync", "renameSync", "rmSync"].map(mortal)) };
});

const grade = (dir, text) =>
  Object.fromEntries(
    ["connector-evals.json", "result.json", "verifier/reward.txt", `verifier/${text}.log`].map((name) => [
      `${dir}/${name}`,
      text,
    ]),
  );

test("a kill at any step of replacing a grade leaves the earlier one, or both", () => {
  const untouched = { ...grade("job/trial", "earlier"), "job/trial/agent/log": "work" };
  const replaced = {
    ...grade("job/trial", "later"),
    ...grade(".history/regraded/job/trial/1", "earlier"),
    "job/trial/agent/log": "work",
  };
  const states = [];
  for (let steps = 0, killed = true; killed; steps++) {
    const run = tempProject(untouched);
    const trial = { dir: join(run.dir, "job/trial") };
    run.write(grade(stageGrade(run.dir, trial).slice(run.dir.length + 1), "later"));
    kill.after = steps;
    try {
      commitGrade(run.dir, trial);
      killed = false;
    } catch {
      expect(fs.existsSync(join(trial.dir, "connector-evals.json"))).toBe(true);
    }
    kill.after = Number.POSITIVE_INFINITY;
    recoverGrades(run.dir);
    const files = Object.fromEntries(run.glob("**").map((path) => [path, run.read(path)]));
    expect([untouched, replaced]).toContainEqual(files);
    states.push(files["job/trial/result.json"]);
  }
  expect(states.join(" ")).toMatch(/^(earlier ){3,}(later ?){5,}$/);
});
