import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { InputError } from "../../base/errors.ts";
import { keptByHarbor } from "../../harbor/provider.ts";
import type { Task } from "../../project/model.ts";
import type { Sandboxes, SandboxNeeds, Started, StartRequest, Surroundings } from "../sandboxes.ts";
import { runProject } from "./compose.ts";
import { runContainer } from "./container.ts";
import { engineFault } from "./engine.ts";
import { type Keeper, keepTidy } from "./leftovers.ts";
import { prepareTasks, type Ready } from "./ready.ts";

const BRIDGE_MODULE = "connector_evals_bridge.docker";

/** Makes every image that the run needs, so that no trial does. */
export async function prepareDocker(needs: SandboxNeeds, surroundings: Surroundings): Promise<Sandboxes> {
  const fault = await engineFault();
  if (fault !== undefined) {
    throw new InputError(`Docker cannot be used: ${fault}\nStart Docker, or on Linux use --env local.`);
  }
  const keeper = keepTidy();
  const tasks = await prepareTasks(needs, surroundings).catch(async (error) => {
    await keeper.close();
    throw error;
  });
  return {
    forTask: (task) => ({
      environment: tasks.has(task)
        ? { import_path: `${BRIDGE_MODULE}:HostedDocker` }
        : keptByHarbor(task.needs.platform === "apptainer" ? "singularity" : `${BRIDGE_MODULE}:HarborDocker`),
      files: [],
    }),
    async start(request) {
      const sandboxes = tasks.get(request.task);
      if (sandboxes === undefined) return { shell: request.harborShell, hasRuntime: false };
      return start(pick(sandboxes, request.task, request.settings), request, keeper);
    },
    close: keeper.close,
  };
}

function pick(sandboxes: Ready[], task: Task, { dir, docker_image }: StartRequest["settings"]): Ready {
  const found = sandboxes.find(
    ({ definition }) =>
      dir?.endsWith(join("/", task.name, definition.folder)) && definition.docker_image === docker_image,
  );
  if (found === undefined) throw new Error(`No image was made for ${dir}.`);
  return found;
}

async function start(ready: Ready, { task, layers, settings, signal }: StartRequest, keeper: Keeper): Promise<Started> {
  const { model, own, onBase, hasApps } = ready;
  const id = `connector-evals-${randomBytes(6).toString("hex")}`;
  const otherUser = task.needs.otherUser || Boolean(own?.user || model?.services.main.user);
  const capabilities = hasApps && otherUser ? ["SYS_PTRACE"] : [];
  const launch = { id, labels: keeper.labels(id), image: ready.imageFor(layers), settings, capabilities, signal };
  const hasRuntime = onBase || hasApps;
  if (model === undefined) {
    const sandbox = await runContainer(launch);
    return { shell: sandbox, sandbox, hasRuntime };
  }
  // A task with nothing to guard keeps the network that its author gave it.
  const guarded = hasApps || (onBase && !task.needs.compose);
  const reach = settings.restricted ? "none" : guarded ? "sidecars" : "all";
  // Orphans are then reaped, as in any other sandbox. A plain task's entrypoint may need to be the first process.
  const main = { ...(hasRuntime && { init: true }), ...model.services.main };
  const project = { ...model, services: { ...model.services, main } };
  const { sandbox, sidecars } = await runProject(project, launch, { reach, user: own?.user ?? "" });
  return { shell: sandbox, sandbox, sidecars, hasRuntime };
}
