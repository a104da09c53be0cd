import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { startStandIns } from "../stand-ins/index.ts";
import { shippedStudy } from "../stand-ins/study.ts";
import { demo, tempProject } from "../support/project.ts";

// The skill arm has the solutions of cli.
const KINDS = ["cli", "mcp", "mcpc"];
const outcomes = (records) => records.map(({ task, arm, outcome }) => `${task} ${arm} ${outcome}`).sort();

/** Every solution passes in each kind of connector, and an agent that does nothing fails. */
async function expectProved(project, count, run) {
  const { stderr } = await run({ connectors: KINDS, agents: [{ name: "oracle" }] });
  const tasks = [...new Set(project.records().map(({ task }) => task))];
  expect(tasks, stderr).toHaveLength(count);
  const passes = tasks.flatMap((task) => KINDS.map((arm) => `${task} ${arm} passed`));
  expect(outcomes(project.records()), stderr).toEqual(passes.sort());
  expect(project.records().filter(({ apps, warnings }) => !apps[0].tools[0] || warnings[0])).toEqual([]);

  await run({ connector: "cli", agents: [{ name: "nop" }] });
  const idle = project.records().filter(({ agent }) => agent === "nop");
  expect(outcomes(idle)).toEqual(tasks.map((task) => `${task} cli failed`).sort());
}

function trackerProject() {
  const project = tempProject({}, [...demo(), "tasks/tracker.yaml"]);
  const run = (config) => {
    project.write({ "configs/study.yaml": stringify({ tasks: ["tasks"], ...config }) });
    return project.cli(["run", "configs/study.yaml", "-e", "local", "-r", "0", "--fresh"]);
  };
  return { ...project, run };
}

test("the demo's short tasks are sound", async () => {
  const project = trackerProject();
  await expectProved(project, 13, project.run);
});

test("the demo's short tasks that write fail an agent that also changes something else", async () => {
  const project = trackerProject();
  const suite = parse(project.read("tasks/tracker.yaml"));
  const extra = `tracker add-comment --body Done --key "$(tracker search-issues --query Ship | jq -r '.issues[0].key')"`;
  const writes = Object.entries(suite.tasks).filter(([, { check }]) => check);
  suite.tasks = Object.fromEntries(
    writes.map(([key, task]) => [key, { ...task, solve: `${task.solve.cli ?? task.solve}\n${extra}` }]),
  );
  project.write({ "tasks/tracker.yaml": stringify(suite) });
  const { stderr } = await project.run({ connector: "cli" });

  expect(outcomes(project.records()), stderr).toEqual(writes.map(([key]) => `tracker-${key} cli failed`).sort());
  expect(writes).toHaveLength(4);
  expect(project.records().flatMap(({ apps }) => apps[0].tools.filter(({ failures }) => failures))).toEqual([]);
});

test("GitHub's short tasks are sound, and leave no issue open", async () => {
  const standIns = await startStandIns();
  onTestFinished(() => standIns.close());
  const study = shippedStudy(standIns, "github-*.yaml");
  await expectProved(study, 8, study.run);
  expect(standIns.apps.github.made()).toBeGreaterThan(0);
  expect(standIns.apps.github.leftovers()).toEqual([]);
});
