import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { ServerHttp2Stream } from "node:http2";
import { constants } from "node:os";
import { killGroup } from "../../base/process-group.ts";
import type { ExecResult } from "../sandbox.ts";
import { findAccount } from "./accounts.ts";
import { openOutputs } from "./output.ts";
import { readRequest, type WireExec } from "./protocol.ts";

export async function exec(stream: ServerHttp2Stream): Promise<ExecResult> {
  const { command, cwd, env, user, outlivesAbort } = await readRequest<WireExec>(stream);
  if (cwd !== undefined && !existsSync(cwd)) throw new Error(`the sandbox has no folder ${cwd}`);
  const account = user === undefined ? undefined : findAccount(user);
  const [stdout, stderr] = await openOutputs();
  const result = { code: 0, stdout: "", stderr: "" };
  try {
    if (stream.closed) throw new Error("cancelled");
    const child = spawn("/bin/bash", ["-c", command], {
      cwd,
      env: { ...process.env, ...(account && { HOME: account.home }), ...env },
      uid: account?.uid,
      gid: account?.gid,
      stdio: ["ignore", stdout.fd, stderr.fd],
      detached: true,
    });
    const kill = (): void => killGroup(child.pid);
    if (!outlivesAbort) stream.once("close", kill);
    const [status, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    stream.off("close", kill);
    result.code = status ?? 128 + constants.signals[signal];
  } finally {
    result.stdout = stdout.close();
    result.stderr = stderr.close();
  }
  return result;
}
