import { expect, test } from "vitest";
import { ALL_TASKS, cellFiles, shopProject, taskFiles } from "../support/shop.ts";

function planWith(toml) {
  const project = shopProject({ ...cellFiles("shops", "mcp", ""), ...taskFiles("odd"), "tasks/odd/task.toml": toml });
  return project.plan(`connector: cli\ntask_apps: [shop]\n${ALL_TASKS}`);
}

test.each([
  ['[connector_evals]\napp = ["shop"]', 2, /unknown key "app"/],
  ['[connector_evals]\naps = ["shop"]', 2, /unknown key "aps"/],
  ['[conector_evals]\napps = ["shop"]', 1, /Did you mean "connector_evals"/],
  ['[connector_evals]\napps = ["shpo"]', 2, /no app "shpo".*Did you mean "shop"/],
  ['[connector_evals]\napps = "shop"', 2, /Write a list/],
  ["[connector_evals]\napps = [shop]", 2, /broken TOML/],
])("under task_apps, the task %j is an error", (toml, line, message) => {
  expect(planWith(toml).problems).toMatchObject([
    { file: expect.stringMatching(/odd\/task.toml$/), line, message: expect.stringMatching(message) },
  ]);
});

test.each([
  "",
  '[connector_evals]\napps = ["shops"]\nguessable = 3',
  '[connector_evals]\napp = ["shops"]',
  '[connector_evals]\napps = ["shop", "warehouse"]',
])("under task_apps, the task %j is left out", (toml) => {
  const { problems, jobs } = planWith(toml);
  expect([problems, jobs.flatMap((job) => job.tasks.map(({ name }) => name))]).toEqual([[], ["buy", "refund"]]);
});
