import { basename, dirname } from "node:path";
import { execa } from "execa";
import { messageOf } from "../../base/errors.ts";
import { lastLines, quote } from "../../base/strings.ts";
import type { Sandbox } from "../../guest/sandbox.ts";
import type { Sidecars } from "../sandboxes.ts";
import { unpackArchive } from "../transfer.ts";
import { compose, MAIN, type Model } from "./compose-file.ts";
import { containerName, projectFor, type Reach, serviceHosts } from "./compose-project.ts";
import { enterContainer, type Launch } from "./container.ts";
import { docker } from "./engine.ts";
import { removeSandbox } from "./leftovers.ts";

/** Starts a task's services, waits until they are healthy, and starts the daemon in `main`. */
export async function runProject(
  model: Model,
  launch: Launch,
  { reach, user }: { reach: Reach; user: string },
): Promise<{ sandbox: Sandbox; sidecars: Sidecars }> {
  const { id, signal } = launch;
  let sandbox: Sandbox;
  try {
    const up = ["up", "--detach", "--wait", "--no-build"];
    await compose(id, projectFor(model, launch, reach), up, { cancelSignal: signal, detached: true });
    sandbox = await enterContainer(containerName(id, MAIN), model.services.main.user ?? user);
  } catch (error) {
    const lastLogs = ["compose", "--ansi=never", `--project-name=${id}`, "logs", "--tail=10"];
    const logs = signal.aborted ? "" : await docker(lastLogs).catch(() => "");
    await removeSandbox(id);
    throw new Error(`The task's containers did not start: ${lastLines(messageOf(error), 1)}\n${logs}`.trim());
  }
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopping ??= sandbox.stop().then(() => removeSandbox(id)));
  return { sandbox: { ...sandbox, stop }, sidecars: sidecarsOf(id, model) };
}

function sidecarsOf(project: string, model: Model): Sidecars {
  return {
    hosts: serviceHosts(model),
    async exec(service, { command, cwd, env = {}, user, timeoutSec, signal }) {
      // By standard input, since the command and its variables may hold secrets.
      const exports = Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}\n`);
      const options = [...(cwd ? [`--workdir=${cwd}`] : []), ...(user ? [`--user=${user}`] : [])];
      const args = ["exec", "--interactive", ...options, containerName(project, service), "sh"];
      const result = await execa("docker", args, {
        input: `${exports.join("")}eval ${quote(command)} </dev/null\n`,
        timeout: timeoutSec && timeoutSec * 1000,
        cancelSignal: signal,
        stripFinalNewline: false,
        reject: false,
      });
      if (result.timedOut) throw new Error(`Command timed out after ${timeoutSec} seconds`);
      return { code: result.exitCode ?? 1, stdout: result.stdout, stderr: result.stderr };
    },
    async download(service, way, source, target, room) {
      const from = `${containerName(project, service)}:${source}`;
      const copy = execa("docker", ["cp", "--follow-link", from, "-"], { buffer: { stdout: false } });
      const archive = copy.readable();
      // The archive's one entry at the top is the file or the folder itself.
      const [into, top] = way === "downloadFile" ? [dirname(target), basename(target)] : [target, "."];
      const rename = (path: string): string => path.replace(/^[^/]*/, () => top);
      const [, leftOut] = await Promise.all([copy, unpackArchive(archive, source, into, room, rename)]);
      return way === "downloadFile" ? leftOut.map((file) => ({ ...file, path: "" })) : leftOut;
    },
    stop: async (service) => void (await docker(["kill", containerName(project, service)])),
  };
}
