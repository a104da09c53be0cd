import { lastOfEach } from "../base/collections.ts";
import type { FileContent } from "../base/files.ts";
import type { ClientVersions } from "../project/client-versions.ts";
import type { Project, Task } from "../project/model.ts";
import { appLayer, baseLayer, layerFiles } from "../toolbox/layers.ts";
import { renderWrapper } from "./scripts.ts";

/** What goes into every task's `environment/`. It depends on no task and no arm, so that one image serves them all. */
export function renderEnvironment({ apps, base }: Project, clients: ClientVersions): FileContent[] {
  const cells = [...apps.values()].flatMap((app) => [...app.cells.values()]);
  const wrappers = cells.flatMap(({ app, connector, servers }) =>
    servers
      .filter((server) => server.url !== undefined)
      .map((server) => ({
        path: `wrappers/${app}/${connector}/${server.name}-mcp-proxy`,
        content: renderWrapper(app, server),
        executable: true,
      })),
  );
  const layers = [baseLayer(clients), ...[...apps.values()].flatMap((app) => appLayer(app) ?? [])];
  const files = [...layerFiles(layers), ...base.files.filter(({ path }) => path !== ".gitignore"), ...wrappers];
  return lastOfEach(files, ({ path }) => path);
}

/** A task with an image of its own keeps its folder as its author wrote it. */
export function takesBaseImage({ needs }: Task): boolean {
  return !needs.ownImage && needs.platform === "linux";
}
