import { execa } from "execa";
import { packagePath } from "../../src/base/package.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";

/** The JSON that a script prints about a folder, when Harbor's Python runs it. */
export async function printedBy(script, folder) {
  const { python } = await installHarbor({ say: () => {} });
  const env = { LITELLM_LOCAL_MODEL_COST_MAP: "True", HARBOR_TELEMETRY: "0" };
  return JSON.parse((await execa(python, [packagePath(script), folder], { env })).stdout);
}
