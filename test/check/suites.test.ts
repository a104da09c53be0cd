import { expect, test } from "vitest";
import { SUITE, suiteProject } from "../support/suite.ts";

test("check --tasks proves short tasks with their set-up, and says what no solution leaves unproved", async () => {
  const read = { mcp: { tool: "get_issue", input: { key: "{{key}}" }, pick: ".key" } };
  const project = suiteProject({
    good: SUITE.tasks.title,
    open: { ask: "What is the title of {{key}}?", expect: "{{title}}" },
    given: { ask: "What is the key of {{key}}?", expect: "{{key}}" },
    lax: { ask: "Do it.", check: "true" },
    wrong: { ask: "Which?", expect: "TRK-0", solve: read },
    broken: { ask: "Which?", expect: 1, setup: "exit 3" },
  });
  const { stdout, exitCode } = await project.cli([
    "check",
    "--tasks",
    "--app",
    "demo",
    "--connector",
    "mcp",
    "--json",
    "-e",
    "local",
  ]);
  const found = Object.fromEntries(
    JSON.parse(stdout).tasks.map(({ task, status, faults, notes }) => [task, [status, ...faults, ...notes].join("\n")]),
  );
  expect(found).toEqual({
    "s-good": expect.stringMatching(/^sound\ncalls names "no_such_tool".*\n.*does not keep to "at most 1"/),
    "s-open": expect.stringMatching(
      /^unproven\nIt has no `solve`, so nothing shows that it can be passed.*set-up works/,
    ),
    "s-given": expect.stringMatching(/^unsound\nThe expected answer is in the prompt/),
    "s-lax": expect.stringMatching(/^unsound\nIt passes when the agent does nothing/),
    "s-wrong": expect.stringMatching(/^unsound\nIts solution does not pass. Expected "TRK-0", got "TRK-\d+"/),
    "s-broken": expect.stringMatching(/^error\ntasks\/s.yaml:\d+: setup failed with exit code 3/),
  });
  expect(exitCode).toBe(1);
  expect(project.glob("{jobs,tasks/.generated}/**")).toEqual([]);
});

test("check --task tries a task that names no app", async () => {
  const project = suiteProject({});
  project.write({ "tasks/s.yaml": 'tasks:\n  lax: {ask: Do it., check: "true"}\n' });
  const { stdout, exitCode } = await project.cli(["check", "--task", "tasks/s.yaml", "--json", "-e", "local"]);
  expect(JSON.parse(stdout).tasks).toMatchObject([{ task: "s-lax", arm: "no-apps", status: "unsound" }]);
  expect(exitCode).toBe(1);
});
