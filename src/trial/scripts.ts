import { randomUUID } from "node:crypto";
import { basename, relative } from "node:path";
import { messageOf } from "../base/errors.ts";
import { readFile } from "../base/folder.ts";
import { insideTag, TAGS_VARIABLE } from "../guest/layout.ts";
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
export async function setUp(sandbox: TrialSandbox, user: string | undefined, signal: AbortSignal): Promise<void> {
  await runTaskScript(sandbox, sandbox.context.task.setup, signal);
  for (const cell of cellsOf(sandbox.context.job.appCells)) {
    // A server that the script leaves running is the cell's own, and may run the app's programs.
    const variables = { ...sandbox.agentSecrets.resolve(cell.env.setup), [TAGS_VARIABLE]: insideTag(cell.app) };
    await runScript(sandbox, { path: cell.setup, variables, cell, user, signal });
  }
}

/** Every cell's teardown.sh. A failure is recorded, and changes no score. */
export async function tearDown(sandbox: TrialSandbox, user: string | undefined): Promise<void> {
  const signal = sandbox.context.deadline.signal;
  for (const cell of cellsOf(sandbox.context.job.appCells)) {
    const variables = sandbox.agentSecrets.resolve(cell.env.teardown);
    await runScript(sandbox, { path: cell.teardown, variables, cell, user, signal }).catch(warnIn(sandbox));
  }
}

export async function cleanUp(sandbox: TrialSandbox): Promise<void> {
  const { task, deadline } = sandbox.context;
  await runTaskScript(sandbox, task.cleanup, deadline.signal).catch(warnIn(sandbox));
}

async function runTaskScript(sandbox: TrialSandbox, path: string | undefined, signal: AbortSignal): Promise<void> {
  if (path === undefined) return;
  const scope = sandbox.secrets.open("task", sandbox.gateway);
  try {
    await runScript(sandbox, { path, variables: scope.resolve(sandbox.context.task.scriptEnv), signal });
  } finally {
    scope.revoke();
  }
}

async function runScript(sandbox: TrialSandbox, { path, variables, cell, user, signal }: Script): Promise<void> {
  if (path === undefined) return;
  const { config, project } = sandbox.context.services.study;
  const folder = `/tmp/.${randomUUID()}`;
  const name = basename(path);
  await sandbox.started.shell.writeFiles([readFile(sandbox.context.services.copies.file(path), `${folder}/${name}`)]);
  try {
    await runStep(sandbox, {
      title: relative(project.root, path),
      log: `${cell === undefined ? "task" : `${cell.app}-${cell.connector}`}-${basename(name, ".sh")}`,
      cause: "script",
      app: cell?.app,
      request: {
        command: `${folder}/${name}`,
        cwd: sandbox.workdir,
        env: { ...libVariables(sandbox), ...variables, ...trialVariables(sandbox.context) },
        user,
        timeoutSec: config.script_timeout_sec,
        signal,
      },
    });
  } finally {
    // A task's setup.sh may give the answer away.
    if (name === "setup.sh") await sandbox.started.shell.exec({ command: `rm -rf ${folder}`, user: "root" });
  }
}

function warnIn({ context }: TrialSandbox): (error: unknown) => void {
  return (error) => context.warnings.push(messageOf(error));
}
