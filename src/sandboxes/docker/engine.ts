import { execa, type Options } from "execa";
import { lastLines } from "../../base/strings.ts";

/** A missing engine says so at once. One that hangs gets this long. */
const ANSWER_SECONDS = 10;

export type CallOptions = Pick<Options, "cwd" | "env" | "extendEnv" | "cancelSignal" | "detached"> & { input?: string };

/** Runs the `docker` command and gives its output. A failure has the end of Docker's output as its message. */
export async function docker(args: string[], { input = "", ...options }: CallOptions = {}): Promise<string> {
  const result = await execa("docker", args, { ...options, input, all: true, reject: false });
  if (!result.failed) return result.stdout;
  throw new Error(lastLines((result.all || result.shortMessage || "").trim(), 20));
}

/** Why no engine can be used, or undefined if one answers. */
export async function engineFault(): Promise<string | undefined> {
  const { failed, code, timedOut, stderr } = await execa("docker", ["version", "--format", "{{.Server.Version}}"], {
    stdin: "ignore",
    timeout: ANSWER_SECONDS * 1000,
    reject: false,
  });
  if (!failed) return undefined;
  if (code === "ENOENT") return "there is no `docker` command on PATH";
  return timedOut ? `the engine gave no answer in ${ANSWER_SECONDS} s` : stderr.trim();
}
