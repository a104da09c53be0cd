import { join } from "node:path";
import { installLayer, type Say } from "./install.ts";
import { type Layer, PYTHON_PACKAGE, packagesLayer, uncompiled, WHEELS_ONLY } from "./layers.ts";

export const HARBOR_VERSION = "0.25.0";

/** Harbor sets no upper bound on these, and cannot import Daytona's 2.x. */
const SDK_VERSIONS: Record<string, string> = {
  daytona: "0.245.0",
  e2b: "2.68.0",
  modal: "1.7.1",
  tensorlake: "0.5.163",
};

/** Harbor, in a Python environment of its own on the host. `extra` is a cloud provider's pip extra. */
export async function installHarbor(options: { extra?: string; say: Say }): Promise<{ python: string }> {
  return { python: join(await installLayer(harborLayer(options.extra), options.say), "bin/python") };
}

export function harborLayer(extra: string | undefined): Layer {
  const [name, requirement] = extra ? [`harbor-${extra}`, `harbor[${extra}]`] : ["harbor", "harbor"];
  const sdk = extra && SDK_VERSIONS[extra] ? [`${extra}==${SDK_VERSIONS[extra]}`] : [];
  const pip = [WHEELS_ONLY, `${requirement}==${HARBOR_VERSION}`, ...sdk];
  const layer = packagesLayer(name, { conda: [PYTHON_PACKAGE], pip });
  // A run loads a small part of it, and the bridge keeps what it compiles.
  layer.files.push(uncompiled("."));
  return layer;
}
