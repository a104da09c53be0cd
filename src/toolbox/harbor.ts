import { join } from "node:path";
import { installLayer, type Say } from "./install.ts";
import { PYTHON_PACKAGE, packagesLayer } from "./layers.ts";

export const HARBOR_VERSION = "0.25.0";

/** Harbor, in a Python environment of its own on the host. `extra` is a cloud provider's pip extra. */
export async function installHarbor(options: {
  extra?: string;
  say: Say;
}): Promise<{ python: string; version: string }> {
  const { extra, say } = options;
  const [name, requirement] = extra ? [`harbor-${extra}`, `harbor[${extra}]`] : ["harbor", "harbor"];
  const layer = packagesLayer(name, { conda: [PYTHON_PACKAGE], pip: [`${requirement}==${HARBOR_VERSION}`] });
  return { python: join(await installLayer(layer, say), "bin/python"), version: HARBOR_VERSION };
}
