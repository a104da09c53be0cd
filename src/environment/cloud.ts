import { renderEnvironment, takesBaseImage } from "../generate/environment.ts";
import { runtimeFiles } from "../generate/runtime.ts";
import { keptByHarbor } from "../harbor/provider.ts";
import type { Study } from "../project/study.ts";
import { RUNTIME_DIR, SHIM_DIR } from "../sandbox/layout.ts";
import { type Layer, layerFiles } from "../toolbox/layers.ts";
import type { Shell } from "./sandbox.ts";
import type { Sandboxes } from "./sandboxes.ts";

/** Whether Harbor keeps this kind of sandbox, out of the gateway's reach. */
export function isCloud(type: string): boolean {
  return !["auto", "local", "docker"].includes(type);
}

export function prepareCloud({ config, project }: Study, layers: Layer[]): Sandboxes {
  const image = [...renderEnvironment(project), ...layerFiles(layers)];
  const runtime = runtimeFiles().map((file) => ({ ...file, path: `${RUNTIME_DIR}/${file.path}` }));
  return {
    forTask: (task) => ({
      environment: keptByHarbor(config.environment_type),
      files: takesBaseImage(task) ? image : [],
    }),
    async start({ task, harborShell }) {
      if (!takesBaseImage(task)) return { shell: harborShell, hasRuntime: false };
      await harborShell.writeFiles(runtime);
      return { shell: withShims(harborShell), hasRuntime: true };
    },
    close: async () => {},
  };
}

function withShims(shell: Shell): Shell {
  const path = `export PATH="${SHIM_DIR}:$PATH"`;
  return { ...shell, exec: (request) => shell.exec({ ...request, command: `${path}; ${request.command}` }) };
}
