import { expect, test } from "vitest";
import { CLOUD, startCloud } from "../stand-ins/cloud/index.ts";
import { checkMultiStep } from "../support/multi-step.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

test("a trial runs in a sandbox that Harbor keeps, which outlives the scripts and no more", async () => {
  const cloud = await startCloud();
  const project = tempProject({
    ...cellFiles("shop", "cli", "", { "setup.sh": "#!/bin/bash\necho 42 > /tmp/ready" }),
    ...taskFiles("buy", { solve: "cp /tmp/ready answer.txt", "cleanup.sh": "#!/bin/bash\ncat answer.txt" }),
  });
  const run = await project.cli(["run", "-t", "tasks", "--connector", "cli", "-e", CLOUD], { env: cloud.env });
  expect(run.exitCode, run.stderr).toBe(0);
  expect(project.records()).toMatchObject([{ outcome: "passed" }]);
  expect(project.glob("jobs/**/task-cleanup.log").map(project.read)).toEqual(["42\n"]);
  expect([cloud.created.length, cloud.running.size]).toEqual([1, 0]);
});

test("a task's steps share one setup and one teardown", async () => {
  const cloud = await startCloud();
  await checkMultiStep(CLOUD, { env: cloud.env });
  expect([cloud.created.length, cloud.running.size]).toEqual([3, 0]);
});
