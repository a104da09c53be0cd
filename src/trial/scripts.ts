import { randomUUID } from "node:crypto";
import { basename, relative } from "node:path";
import { messageOf } from "../base/errors.ts";
import { readFile } from "../base/folder.ts";
import { cellsOf } from "../plan/assign.ts";
import type { Cell, Variables } from "../project/model.ts";
import { libVariables, type TrialSandbox, trialVariables } from "./sandbox.ts";
import { runStep } from "./steps.ts";

interface Script {
  path: string | undefined;
  variables: Variables;
  cell?: Cell;
  user?: string;
  signal: AbortSignal;
}

/** The task's setup.sh, then each cell's. The first failure ends the trial. */
export async function setUp(stage: TrialSandbox, user: string | undefined, signal: AbortSignal): Promise<void> {
  await runTaskScript(stage, stage.context.task.setup, signal);
  for (const cell of cellsOf(stage.context.job.appCells)) {
    await runScript(stage, { path: cell.setup, variables: stage.access.resolve(cell.env.setup), cell, user, signal });
  }
}

/** Every cell's teardown.sh. A failure is recorded, and changes no score. */
export async function tearDown(stage: TrialSandbox, user: string | undefined): Promise<void> {
  const signal = stage.context.deadline.signal;
  for (const cell of cellsOf(stage.context.job.appCells)) {
    const variables = stage.access.resolve(cell.env.teardown);
    await runScript(stage, { path: cell.teardown, variables, cell, user, signal }).catch((error) => warn(stage, error));
  }
}

export async function cleanUp(stage: TrialSandbox): Promise<void> {
  const { task, deadline } = stage.context;
  await runTaskScript(stage, task.cleanup, deadline.signal).catch((error) => warn(stage, error));
}

async function runTaskScript(stage: TrialSandbox, path: string | undefined, signal: AbortSignal): Promise<void> {
  if (path === undefined) return;
  const access = stage.vault.open("task", stage.gateway);
  try {
    await runScript(stage, { path, variables: access.resolve(stage.context.task.scriptEnv), signal });
  } finally {
    access.revoke();
  }
}

async function runScript(stage: TrialSandbox, { path, variables, cell, user, signal }: Script): Promise<void> {
  if (path === undefined) return;
  const { config, project } = stage.context.services.study;
  const folder = `/tmp/.${randomUUID()}`;
  const name = basename(path);
  await stage.started.shell.writeFiles([readFile(stage.context.services.copies.file(path), `${folder}/${name}`)]);
  try {
    await runStep(stage, {
      title: relative(project.root, path),
      log: `${cell === undefined ? "task" : `${cell.app}-${cell.connector}`}-${basename(name, ".sh")}`,
      cause: "script",
      app: cell?.app,
      request: {
        command: `${folder}/${name}`,
        cwd: stage.workdir,
        env: { ...libVariables(stage), ...variables, ...trialVariables(stage.context) },
        user,
        timeoutSec: config.script_timeout_sec,
        signal,
      },
    });
  } finally {
    // A task's setup.sh may give the answer away.
    if (name === "setup.sh") await stage.started.shell.exec({ command: `rm -rf ${folder}`, user: "root" });
  }
}

function warn({ context }: TrialSandbox, error: unknown): void {
  context.warnings.push(messageOf(error));
}
