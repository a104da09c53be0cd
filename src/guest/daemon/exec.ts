import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import type { ServerHttp2Stream } from "node:http2";
import { constants } from "node:os";
import { killGroup } from "../../base/process-group.ts";
import type { ExecResult } from "../sandbox.ts";
import { openOutputs } from "./output.ts";
import { readRequest, type WireExec } from "./protocol.ts";

export async function exec(stream: ServerHttp2Stream): Promise<ExecResult> {
  const { command, cwd, env, user } = await readRequest<WireExec>(stream);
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
    stream.once("close", kill);
    const [status, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    stream.off("close", kill);
    result.code = status ?? 128 + constants.signals[signal];
  } finally {
    result.stdout = stdout.close();
    result.stderr = stderr.close();
  }
  return result;
}

/** Takes what Docker takes: a name or a number, with a group's after a colon. */
function findAccount(spec: string): { uid: number; gid: number; home: string } {
  const [user = "", group] = spec.split(":");
  const [, , uid, gid, , home = "/"] = findEntry("/etc/passwd", user);
  return { uid: Number(uid), gid: Number(group === undefined ? (gid ?? 0) : findEntry("/etc/group", group)[2]), home };
}

function findEntry(file: string, key: string): string[] {
  const entries = readFileSync(file, "utf8")
    .split("\n")
    .map((line) => line.split(":"));
  const entry = entries.find(([name, , id]) => name === key || id === key);
  if (entry === undefined && !/^\d+$/.test(key)) throw new Error(`the sandbox has no "${key}" in ${file}`);
  return entry ?? [key, "x", key];
}
