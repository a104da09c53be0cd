import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import fg from "fast-glob";
import { packagePath } from "../../src/base/package.ts";
import { docker } from "../../src/sandboxes/docker/engine.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";
import { benchFile, folder } from "../projects.ts";
import type { App } from "./contenders.ts";

/** Stock `harbor run` on Docker. A trial's time is by Harbor's own clock, which leaves out the command's start. */
export async function recipe({ url, token, task }: App): Promise<() => Promise<number[]>> {
  const harbor = join(dirname((await installHarbor({ say: console.error })).python), "harbor");
  const installer = (name: string): string => readFileSync(packagePath("images/base/toolbox", name), "utf8");
  const environment = {
    Dockerfile: benchFile("recipe/Dockerfile"),
    "demo-mcp-proxy.sh": benchFile("recipe/demo-mcp-proxy.sh"),
    "bootstrap.sh": installer("bootstrap.sh"),
    "conda.py": installer("conda.py"),
    // The host's network leads to the app, and saves the recipe from making one.
    "docker-compose.yaml": "services:\n  main:\n    network_mode: host\n    build:\n      network: host\n",
  };
  const cwd = folder({
    ...task,
    ...Object.fromEntries(
      Object.entries(environment).map(([name, text]) => [`tasks/lookup/environment/${name}`, text]),
    ),
    "tasks/lookup/task.toml": `version = "1.0"\n[environment.env]\nDEMO_URL = "${url}"\nDEMO_TOKEN = "\${DEMO_TOKEN}"\n`,
  });
  // Harbor removes each trial's image. This name keeps its layers in the cache.
  await docker(["build", "--network=host", "--tag", "connector-evals-bench", "tasks/lookup/environment"], { cwd });
  const env = { DEMO_TOKEN: token, HARBOR_TELEMETRY: "0", LITELLM_LOCAL_MODEL_COST_MAP: "True" };
  return async () => {
    const jobs = folder();
    await execa(harbor, ["run", "-p", "tasks/lookup", "-a", "oracle", "-o", jobs, "-y"], { cwd, env, stdin: "ignore" });
    const [file = ""] = fg.sync("*/*/result.json", { cwd: jobs, absolute: true });
    const { started_at, finished_at, verifier_result, exception_info } = JSON.parse(readFileSync(file, "utf8"));
    if (verifier_result?.rewards.reward !== 1)
      throw new Error(`The recipe failed. ${exception_info?.exception_message}`);
    return [(Date.parse(finished_at) - Date.parse(started_at)) / 1000];
  };
}
