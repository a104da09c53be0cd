// Limits and oversized files in whole trials, for any kind of sandbox.
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentAt, MODEL_KEY, usageOf, withoutModelKeys } from "./harness.ts";
import { scriptedModel } from "./model/server.ts";
import { tempProject } from "./project.ts";
import { taskFiles } from "./shop.ts";

export const ANSWER = "echo 42 > /app/answer.txt";
export const SMALL = "[environment]\ncpus = 1\nmemory_mb = 256\nstorage_mb = 100\n";
export const take = (megabytes) => `python3 -c 'import time; x = b"x" * (${megabytes} << 20); time.sleep(60)'`;
export const task = (name, solve, toml = "") => taskFiles(name, { apps: [], solve, toml });
export const byTask = (project) => Object.fromEntries(project.records().map((record) => [record.task, record]));

/** `more` has further tasks. Resolves to every record, by its task. */
export async function checkTaskLimits(sandbox, more = {}) {
  const project = tempProject({
    ...task("greedy", `${take(300)} && ${ANSWER}`, SMALL),
    ...task("recovers", `${take(300)} || ${ANSWER}`, SMALL),
    ...task("modest", `node -e 'Buffer.alloc(50 << 20, 1)' && head -c 20M /dev/zero >/tmp/x && ${ANSWER}`, SMALL),
    ...more,
  });
  const { stderr, exitCode } = await project.cli(["run", "-t", "tasks", "-e", sandbox, "-n", "2"]);
  // A reference solution has failed.
  expect(exitCode, stderr).toBe(1);
  const reached = expect.arrayContaining(["The sandbox reached the task's limit of 256 MB of memory."]);
  expect(byTask(project)).toMatchObject({
    greedy: { outcome: "failed", cause: "memory limit", started: true, warnings: reached },
    recovers: { outcome: "passed", cause: null, warnings: reached },
    modest: { outcome: "passed", warnings: [] },
  });
  return { records: byTask(project), stderr };
}

/** A real harness leaves sparse files among its logs and artifacts. */
export async function checkOversized(sandbox) {
  const model = await scriptedModel(function* () {
    yield { shell: `truncate -s 5G /logs/agent/x '/logs/artifacts/a [1]*'; echo kept >/logs/artifacts/b; ${ANSWER}` };
    return "Done.";
  });
  const project = tempProject({
    ...task("sparse", ""),
    "configs/study.yaml": JSON.stringify({ tasks: ["tasks"], agents: [agentAt(model.url, "claude-code")] }),
  });
  const options = withoutModelKeys({ ANTHROPIC_API_KEY: MODEL_KEY });
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", sandbox], options);
  const [record] = project.records();
  expect(record, stderr).toMatchObject({ outcome: "passed", usage: usageOf(model.requests) });
  expect(record.usage.cost_usd).toBeGreaterThan(0);
  expect(record.warnings).toEqual([
    ...["/logs/agent/x", "/logs/artifacts/a [1]*"].map(
      (path) => `${path} was left out: at 5120 MB, it is over the 256 MB that is kept of one file.`,
    ),
    expect.stringMatching(/^The verifier did not get these files/),
  ]);
  expect(project.glob("jobs/*/*/*/agent/trajectory.json").map(project.read).join()).toContain("truncate -s 5G");
  expect(project.glob("jobs/*/*/*/artifacts/**/b").map(project.read)).toEqual(["kept\n"]);
  expect(project.glob("jobs/**").filter((path) => statSync(join(project.dir, path)).size > 10e6)).toEqual([]);
}
