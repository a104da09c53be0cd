import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { filesHolding } from "../support/leak.ts";
import { processesWith } from "../support/sandbox.ts";
import { cheapProject, PAID, RUN, until } from "./support.ts";

export const CHECKPOINT = "jobs/*/.incoming/.running/*/*/*/connector-evals.json";
const OLD_KEY = "sk-old-Zq81Lm40Xv27Bn93Tc";

/** Kills a run whose agent has put a key in a command and in its logs, and resumes with another key. */
export async function checkKilled(sandbox) {
  const project = cheapProject(`connector: cli\nmax_cost_usd: 1\n${PAID}`, {
    acts: "spill",
    ".env": `PAID_KEY=${OLD_KEY}\n`,
  });
  const { child } = project.start(["-e", sandbox]);
  const withLogs = () => project.glob(CHECKPOINT.replace("connector-evals.json", "agent/env.txt"));
  await until(() => withLogs().some((path) => existsSync(join(project.dir, path, "../../connector-evals.json"))));
  expect(processesWith(OLD_KEY)).toEqual([]);
  child.kill("SIGKILL");
  await child;
  project.write({ ".env": "PAID_KEY=sk-new-Hs27Jw94Pb61Yf38Qm\n" });
  expect(filesHolding(project.dir, [OLD_KEY])).toEqual([]);

  const { exitCode, stderr } = await project.cli([...RUN, "-e", sandbox]);
  expect([exitCode, project.acted()]).toEqual([3, ["spill"]]);
  expect(stderr).toMatch(/cost \(\$1\.00\) of 1 killed trial[\s\S]*The budget is spent/);
  const kept = project.inHistory("interrupted");
  expect(kept).toMatchObject([{ outcome: "error", usage: { cost_usd: 1 } }]);
  expect(kept[0].file("agent/key.txt")).toBe("[REDACTED]\n");
  expect(kept[0].file("agent/env.txt")).not.toContain("CONNECTOR_EVALS_COMMAND");
  expect(project.glob("jobs/*/.incoming/**")).toEqual([]);
}
