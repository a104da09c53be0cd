import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { faultsOfInstruction, promptHolds } from "../../src/check/prompt.ts";
import { planRun } from "../../src/plan/plan.ts";
import { readStudy } from "../../src/project/study.ts";
import { shopProject, taskFiles } from "../support/shop.ts";

function subject(instruction, toml) {
  const project = shopProject(taskFiles("buy", { "instruction.md": instruction, toml }));
  const [job] = project.plan("connector: skill\ntasks: [tasks/buy]").jobs;
  return { job, task: job.tasks[0] };
}

test.each([
  ["Use the MCP server.", "MCP"],
  ["Run `shop orders list`.", "shop"],
  ["Read the shop-cli skill first.", "shop-cli skill"],
  ["Call get_order for 7.", "get_order"],
  ["TODO: Ask for something.", "TODO"],
  ["In the shop, search the repository `cli/cli` for the MCP-7 skill test.", undefined],
])("the instruction %j names %s", (instruction, named) => {
  const faults = faultsOfInstruction(subject(instruction), ["get_order", "search"]);
  expect(faults).toEqual(named ? [expect.stringContaining(named)] : []);
});

test("a task that is only for one connector may name it", () => {
  expect(faultsOfInstruction(subject("Use the CLI.", 'connectors = ["cli"]'), [])).toEqual([]);
});

test("no shipped instruction names a connector", () => {
  const { jobs } = planRun(readStudy(packagePath("configs/demo.yaml"), { task: [packagePath("tasks")] }));
  const subjects = jobs.flatMap((job) => job.tasks.map((task) => ({ job, task })));
  expect(subjects.length).toBeGreaterThan(100);
  expect(subjects.flatMap((each) => faultsOfInstruction(each, []))).toEqual([]);
});

test.each([
  [["1.5"], true],
  [["Ann", "1.5"], true],
  [["How"], true],
  [["Ann", "9"], false],
  [["42"], false],
  [[], false],
])("the answer %j is in the prompt or its skills: %s", (values, held) => {
  expect(promptHolds(subject("Ann paid (1.5) for order 1423."), values)).toBe(held);
});
