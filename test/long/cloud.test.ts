import { expect, test } from "vitest";
import { CLOUD, startCloud } from "../stand-ins/cloud/index.ts";
import { agentAt, MODEL_KEY, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

// Each provider's real SDK is installed and its class made. The task is one that it refuses, so nothing calls out.
test.each([
  ["tensorlake", { TENSORLAKE_API_KEY: "unused" }, { toml: "[environment]\ngpus = 1" }, /GPU/],
  ["e2b", { E2B_API_KEY: "unused" }, { "environment/docker-compose.yaml": "services: {}\n" }, /Compose/],
  [
    "daytona",
    { DAYTONA_API_KEY: "unused" },
    { toml: '[environment]\nnetwork_mode = "allowlist"\nallowed_hosts = ["2001:db8::1"]' },
    /IPv6/,
  ],
  [
    "modal",
    { MODAL_TOKEN_ID: "unused", MODAL_TOKEN_SECRET: "unused" },
    { toml: '[environment]\nos = "windows"\ndocker_image = "w"', "tests/test.bat": "", "solution/solve.bat": "" },
    /Windows/,
  ],
])("%s is installed, and says what it cannot run", async (provider, env, task, reason) => {
  const project = tempProject(taskFiles("odd", { apps: [], ...task }));
  const { exitCode, stderr } = await project.cli(["run", "-t", "tasks", "-e", provider], { env });
  expect(exitCode, stderr).toBe(2);
  expect(stderr.split(`cannot run this task on ${provider}`)[1], stderr).toMatch(reason);
});

test("a task's own image gains its cells' tools, and is built as it was written", async () => {
  const cloud = await startCloud();
  const project = tempProject({
    "apps/shop/app.yaml": "commands: [shop]\ninstall: {files: {shop: shop.sh}}\n",
    "apps/shop/shop.sh": "#!/bin/bash\njq -n 42\n",
    ...cellFiles("shop", "cli", "probe: mcpc --version"),
    ...taskFiles("own", { solve: "shop price > answer.txt", "environment/Dockerfile": "FROM python:3.12\n" }),
  });
  const run = await project.cli(["run", "-t", "tasks", "--connector", "cli", "-e", CLOUD], { env: cloud.env });
  expect(run.exitCode, run.stderr).toBe(0);
  expect(project.records()).toMatchObject([{ outcome: "passed", apps: [{ tools: [{ calls: 1 }] }] }]);
  expect(cloud.created[0].files).toMatchObject([{ path: "Dockerfile", content: "FROM python:3.12\n" }]);
});

test("a real harness comes from the image, and its model stays open in a task with no network", async () => {
  const model = await scriptedModel(function* () {
    yield { shell: "echo 42 > /app/answer.txt; env" };
    return "Done.";
  });
  const cloud = await startCloud({ ports: [Number(new URL(model.url).port)] });
  const project = tempProject({
    ...taskFiles("plain", { "task.toml": '[environment]\nnetwork_mode = "no-network"\n' }),
    "configs/study.yaml": JSON.stringify({ agents: [agentAt(model.url, "claude-code")] }),
  });
  const run = await project.cli(
    ["run", "configs/study.yaml", "--dataset", "tasks", "-e", CLOUD, "--n-concurrent", "8", "-r", "2"],
    withoutModelKeys({ ...cloud.env, ANTHROPIC_API_KEY: MODEL_KEY }),
  );
  expect(run.exitCode, run.stderr).toBe(0);
  expect(project.records()).toMatchObject([{ agent: "claude-code", arm: "no-apps", outcome: "passed" }]);
  expect(cloud.created).toMatchObject([{ policy: { network_mode: "allowlist", allowed_hosts: ["127.0.0.1"] } }]);
  expect(model.requests.at(-1).text).not.toContain(cloud.env.STAND_IN_API_KEY);
  expect(project.glob("jobs/**").map(project.read).join()).not.toContain(MODEL_KEY);
});
