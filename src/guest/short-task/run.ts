import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { callersEnv } from "../callers-env.ts";
import type { ExecResult } from "../sandbox.ts";

interface RunOptions {
  env?: Record<string, string>;
  cwd?: string;
  input?: string;
}

/** Its output goes to files, since a process that it leaves running would hold a pipe open. */
export function run([program = "", ...args]: string[], { env, cwd, input }: RunOptions = {}): ExecResult {
  const dir = mkdtempSync(join(tmpdir(), "short-task-"));
  const files = ["stdout", "stderr"].map((name) => join(dir, name));
  const outputs = files.map((file) => openSync(file, "a"));
  try {
    const { status, error } = spawnSync(program, args, {
      env: { ...callersEnv(), ...env },
      cwd,
      input,
      stdio: [input === undefined ? "ignore" : "pipe", ...outputs],
    });
    if (error && status === null) throw error;
    const [stdout = "", stderr = ""] = files.map((file) => readFileSync(file, "utf8"));
    return { code: status ?? 128, stdout, stderr };
  } finally {
    for (const output of outputs) closeSync(output);
    rmSync(dir, { recursive: true, force: true });
  }
}
