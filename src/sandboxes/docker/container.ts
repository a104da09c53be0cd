import { spawn } from "node:child_process";
import type { Sandbox } from "../../guest/sandbox.ts";
import type { Limits } from "../../plan/limits.ts";
import { connectDaemon, DAEMON_FILE } from "../daemon.ts";
import { QUICK_NODE } from "../path.ts";
import type { StartRequest } from "../sandboxes.ts";
import { removeSandbox } from "./leftovers.ts";
import { limitFlags, sparingDaemon } from "./limits.ts";

/** In a session of its own, `docker` does not get the terminal's Ctrl-C, and is still there for teardowns. */
const OWN_SESSION = { detached: true };

/** One sandbox, about to start. */
export interface Launch {
  /** Unique among all runs. */
  id: string;
  labels: Record<string, string>;
  image: string;
  settings: StartRequest["settings"];
  limits: Limits;
  /** The daemon needs SYS_PTRACE to tell which connector another user's process belongs to. */
  capabilities: string[];
  signal: AbortSignal;
}

/** One container with no network, whose only process is the daemon. It ends when the daemon's input does. */
export async function runContainer({ id, labels, image, settings, limits, capabilities }: Launch): Promise<Sandbox> {
  const { gpus } = settings;
  const args = [
    ...["run", "--interactive", "--rm", "--init", "--pull=never", "--network=none", `--name=${id}`],
    // The engine would otherwise write all that the daemon says to its disk.
    "--log-driver=none",
    ...["--hostname=sandbox", "--add-host=sandbox:127.0.0.1", `--entrypoint=${QUICK_NODE}`],
    ...Object.entries(labels).map(([name, value]) => `--label=${name}=${value}`),
    ...capabilities.map((name) => `--cap-add=${name}`),
    ...limitFlags(limits),
    ...(gpus ? [`--gpus=${gpus}`] : []),
    ...[image, DAEMON_FILE],
  ];
  const child = spawn("docker", args, OWN_SESSION);
  const sandbox = sparingDaemon(await connectDaemon(child));
  return {
    ...sandbox,
    async stop() {
      await sandbox.stop();
      if (child.exitCode !== 0) await removeSandbox(id);
    },
  };
}

/** Starts the daemon in a running container. Commands that name no user run as `user`, the container's own. */
export async function enterContainer(container: string, user: string): Promise<Sandbox> {
  const args = ["exec", "--interactive", "--user=0", container, QUICK_NODE, DAEMON_FILE];
  const sandbox = sparingDaemon(await connectDaemon(spawn("docker", args, OWN_SESSION)));
  return { ...sandbox, exec: (request) => sandbox.exec({ ...request, user: request.user ?? (user || undefined) }) };
}
