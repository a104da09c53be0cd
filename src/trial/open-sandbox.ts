import type { ParamsOf } from "../harbor/protocol.ts";
import { harborShell } from "../harbor/provider.ts";
import type { StartRequest } from "../sandboxes/sandboxes.ts";
import { connectorFiles, libFiles, type TrialSandbox } from "./sandbox.ts";

/** Starts one of a trial's sandboxes, leads it to the gateway, and gives it the trial's files. */
export async function openTrialSandbox(
  shared: Omit<TrialSandbox, "started" | "workdir">,
  params: ParamsOf<"start"> & Pick<StartRequest, "role" | "signal">,
): Promise<TrialSandbox> {
  const { context, gateway } = shared;
  const { services, job, task, name, agentIndex } = context;
  const layers = [
    ...job.appCells.map(({ app }) => services.appLayers.get(app)?.name),
    services.agents[agentIndex]?.layer?.name,
  ].filter((layer) => layer !== undefined);
  const shell = harborShell(services.bridge, name, params.session);
  const started = await services.sandboxes.start({ ...params, task, layers, harborShell: shell });
  const stage = { ...shared, started, workdir: params.settings.workdir ?? undefined };
  try {
    const routed = started.sandbox && gateway;
    const names = routed?.redirects.names.filter((host) => !started.sidecars?.hosts.includes(host)) ?? [];
    await Promise.all([
      routed && started.sandbox?.listen({ ...routed.redirects, names }, (connection) => routed.accept(connection)),
      started.shell.writeFiles([
        ...(routed?.files ?? []),
        ...(started.hasRuntime ? [...connectorFiles(stage), ...libFiles(context)] : []),
      ]),
    ]);
  } catch (error) {
    await started.sandbox?.stop();
    throw error;
  }
  return stage;
}
