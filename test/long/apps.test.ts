import { afterAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { startStandIns } from "../stand-ins/index.ts";
import { tempProject } from "../support/project.ts";

const CONNECTORS = ["mcp", "cli", "skill", "mcpc"];
const APPS = [
  { app: "apify", tasks: "apify-*", token: "APIFY_TOKEN", simplest: "apify-fetch-actor-id" },
  { app: "github", tasks: "{github,cross}-*", token: "GITHUB_TOKEN", simplest: "github-repo-id" },
  { app: "linear", tasks: "linear-*", token: "LINEAR_API_KEY", simplest: "linear-user-id" },
  { app: "notion", tasks: "notion-*", token: "NOTION_TOKEN", simplest: "notion-bot-id" },
];
const WRONG_ANSWERS = `#!/usr/bin/env bash
for file in answer.txt actor_id.txt tools.txt; do echo 0123456789abcdef >"/app/$file"; done
echo '{"run_id": "0123456789abcdef"}' >/app/answer.json
`;

const standIns = await startStandIns();
afterAll(() => standIns.close());

/** The shipped cells, unchanged, and the tasks that match. */
function shipped(tasks) {
  return tempProject({}, ["apps/{apify,github,linear,notion}", `tasks/${tasks}`]);
}

async function run(project, config, env = {}) {
  const common = { datasets: [{ path: "tasks" }], routes: standIns.routes, environment_type: "local" };
  project.write({ "configs/study.yaml": stringify({ ...common, ...config }) });
  const result = await project.cli(["run", "configs/study.yaml", "-y"], { env: { ...standIns.env, ...env } });
  return { ...result, records: project.records() };
}

const taskNames = (project) => project.glob("tasks/*/task.toml").map((path) => path.split("/")[1]);
const outcomes = (records) =>
  Object.fromEntries(
    records.map(({ task, arm, outcome, error, warnings }) => [
      `${task} ${arm}`,
      [outcome, ...(error ? [error.message] : []), ...warnings].join(": "),
    ]),
  );

function every(tasks, arms, outcome) {
  const trials = tasks.flatMap((task) => arms.map((arm) => `${task} ${arm}`));
  const runnable = trials.filter((trial) => !trial.startsWith("apify-mcp-connected") || trial.endsWith(" mcp"));
  return Object.fromEntries(runnable.map((trial) => [trial, outcome]));
}

describe.each(APPS)("$app", ({ app, tasks, token, simplest }) => {
  test("every solution passes through every connector, and leaves no data and no secret behind", async () => {
    const project = shipped(tasks);
    const { exitCode, stderr, records } = await run(project, { connectors: CONNECTORS });

    expect(outcomes(records), stderr).toEqual(every(taskNames(project), CONNECTORS, "passed"));
    expect(exitCode).toBe(0);
    expect(records.flatMap((record) => record.escapes)).toEqual([]);
    // Listing the tools, which is all that the smoke test does, is no call.
    const unused = records.filter(
      ({ apps, marked_guessable }) => !marked_guessable && apps.some((use) => !use.tools[0]),
    );
    expect(outcomes(unused)).toEqual({});

    const { made, leftovers, secrets } = standIns.apps[app];
    expect(made()).toBeGreaterThan(0);
    expect(leftovers()).toEqual([]);
    const leaks = project
      .glob("jobs/**")
      .filter((path) => secrets.some((secret) => project.read(path).includes(secret)));
    expect(leaks).toEqual([]);
  });

  test("an agent that does nothing fails every task, and so does one that answers wrongly", async () => {
    const project = shipped(tasks);
    project.write(Object.fromEntries(project.glob("tasks/*/solution/solve.sh").map((path) => [path, WRONG_ANSWERS])));
    const { stderr, records } = await run(project, { connector: "mcp", agents: [{ name: "nop" }, { name: "oracle" }] });

    for (const agent of ["nop", "oracle"]) {
      const own = records.filter((record) => record.agent === agent);
      expect(outcomes(own), stderr).toEqual(every(taskNames(project), ["mcp"], "failed"));
    }
    expect(standIns.apps[app].leftovers()).toEqual([]);
  });

  test.each(CONNECTORS)("a wrong token in the %s cell is an error that names the variable", async (connector) => {
    const wrong = `${standIns.env[token].slice(0, -8)}00000000`;
    const { exitCode, stderr, records } = await run(shipped(simplest), { connector }, { [token]: wrong });

    expect(records, stderr).toMatchObject([
      { outcome: "error", error: { cause: "bad token", app, message: expect.stringContaining(token) } },
    ]);
    expect(exitCode).toBe(3);
  });
});

test("one trial reaches each of its apps through a different connector", async () => {
  const { stderr, records } = await run(shipped("cross-*"), { app_connectors: { apify: "mcp", github: "cli" } });

  expect(records, stderr).toMatchObject([{ outcome: "passed", connectors: { apify: "mcp", github: "cli" } }]);
});
