import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_AGENT_SECONDS, fallbackSeconds, hasDefaultLimit } from "../../src/plan/time-limit.ts";
import { ALL_TASKS, shopProject, taskFiles } from "../support/shop.ts";
import { cheapProject, PAID, RUN } from "./support.ts";

const STEPS = '[[steps]]\nname = "own"\n[steps.agent]\ntimeout_sec = 0.5\n[[steps]]\nname = "bare"\n';
const stepped = taskFiles("stepped", {
  toml: STEPS,
  solve: "sleep 600",
  "steps/own/instruction.md": "Wait.",
  "steps/bare/instruction.md": "Wait.",
});

test("the default applies only where neither the task, the step nor the config sets a limit", () => {
  const { jobs } = shopProject({ ...stepped, ...taskFiles("refund", { toml: "[agent]\ntimeout_sec = 9" }) }).plan(
    `connector: mcp\n${ALL_TASKS}`,
  );
  const tasks = Object.fromEntries(jobs.flatMap((job) => job.tasks).map((task) => [task.name, task]));
  expect([fallbackSeconds({}), fallbackSeconds({ max_timeout_sec: 9000 })]).toEqual([DEFAULT_AGENT_SECONDS, 9000]);
  expect([hasDefaultLimit(tasks.buy, {}), hasDefaultLimit(tasks.stepped, {}, "bare")]).toEqual([true, true]);
  expect([
    hasDefaultLimit(tasks.refund, {}),
    hasDefaultLimit(tasks.stepped, {}, "own"),
    hasDefaultLimit(tasks.buy, { override_timeout_sec: 9 }),
    hasDefaultLimit(tasks.buy, { max_timeout_sec: 9 }),
  ]).toEqual([false, false, false, false]);
});

test("an agent is stopped in a task or a step that sets no limit, and a step keeps its own", async () => {
  const files = { ...stepped, ...taskFiles("buy", { solve: "sleep 600" }) };
  const { cli, records } = cheapProject("connector: cli\nagents: [{name: oracle, max_timeout_sec: 2}]\n", files);
  await cli(RUN);
  const limits = records().map(({ dir }) => {
    const result = JSON.parse(readFileSync(join(dir, "result.json"), "utf8"));
    return (result.step_results ?? [result]).map(
      (step) => step.exception_info?.exception_message.match(/after (\S+) sec/)?.[1],
    );
  });
  expect(limits.map((steps) => steps.map(Number))).toEqual([[2], [0.5, 2]]);
});

test("running out of the default time is an error after a fair start, and out of a task's own a failure", async () => {
  const { cli, records } = cheapProject(`connector: cli\n${PAID}`, {
    ...stepped,
    ...taskFiles("refund", { toml: "[agent]\ntimeout_sec = 60" }),
    ...taskFiles("unready", { "setup.sh": "#!/bin/bash\nexit 1\n" }),
    // Harbor takes the agent's own TimeoutError for its limit, which saves waiting an hour.
    acts: "late\n".repeat(4),
  });
  const { exitCode, stderr } = await cli([...RUN, "-n", "1", "-r", "0"]);
  expect(exitCode, stderr).toBe(3);
  const byDefault = { outcome: "error", cause: "default time limit", started: true };
  expect(Object.fromEntries(records().map((record) => [record.task, record]))).toMatchObject({
    buy: byDefault,
    stepped: byDefault,
    refund: { outcome: "failed", cause: "time limit", started: true },
    unready: { outcome: "error", cause: "script", started: false },
  });
});
