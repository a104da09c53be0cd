import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { packagePath } from "../../src/base/package.ts";
import { knownApps } from "../../src/project/apps.ts";
import { DEFAULT_CLIENTS } from "../../src/project/client-versions.ts";
import { installLayer } from "../../src/toolbox/install.ts";
import { baseLayer } from "../../src/toolbox/layers.ts";
import { startAppServer } from "../../src/trial/app-server.ts";
import { seconds } from "../figure.ts";
import { benchFile, cell, type Files, folder } from "../projects.ts";

/** The demo tracker, standing in for a remote service that every contender shares. */
export interface App {
  url: string;
  token: string;
  /** The one task, under `tasks/lookup`. Its task.toml is each contender's own. */
  task: Files;
  stop(): Promise<void>;
}

export async function startApp(): Promise<App> {
  const demo = knownApps(packagePath()).get("demo");
  if (demo === undefined) throw new Error("The demo app is missing.");
  const token = `demo_pat_${randomBytes(18).toString("hex")}`;
  const server = await startAppServer(demo, { DEMO_TOKEN: token, DEMO_ADMIN_TOKEN: "unused" }, join(folder(), "log"));
  await server.ready(AbortSignal.timeout(60_000));
  const url = `http://127.0.0.1:${server.port}`;
  const workspace = await (await fetch(`${url}/workspace`, { headers: { authorization: `Bearer ${token}` } })).json();
  const task = {
    "tasks/lookup/instruction.md": "Write the workspace's id to /app/answer.txt.\n",
    "tasks/lookup/solution/solve.sh": benchFile("recipe/solve.sh"),
    "tasks/lookup/tests/test.sh": "#!/bin/bash\nuvx --from harbor-rewardkit==0.1.4 rewardkit /tests\n",
    "tasks/lookup/tests/check.py": `import rewardkit as rk\n\nrk.file_contains("answer.txt", "${workspace.id}")\n`,
  };
  return { url, token, task, stop: server.stop };
}

/** Our project for the task. The cell's host is a real name, so the gateway does all its work, TLS included. */
export function ours({ url, token, task }: App): string {
  const server = { name: "demo", url: "https://mcp.demo.test/mcp", headers: { Authorization: "Bearer ${DEMO_TOKEN}" } };
  return folder({
    ...task,
    ...cell("tracker", "mcp", { mcp_servers: [server] }),
    "tasks/lookup/task.toml": 'version = "1.0"\n[connector_evals]\napps = ["tracker"]\n',
    ".env": `DEMO_TOKEN=${token}\n`,
    "study.yaml": JSON.stringify({ connector: "mcp", tasks: [{ path: "tasks" }], routes: { "mcp.demo.test": url } }),
  });
}

/** The solution and the check as plain processes, with the toolbox's quick starts. */
export async function floor({ url, token, task }: App): Promise<() => Promise<number[]>> {
  const toolbox = await installLayer(baseLayer(DEFAULT_CLIENTS), console.error);
  const cwd = folder({
    ...task,
    "proxy.sh": `#!/bin/bash\nexec mcp-remote ${url}/mcp --allow-http --no-oauth --transport http-only --header 'Authorization:Bearer \${DEMO_TOKEN}'\n`,
  });
  const PATH = `${join(toolbox, "bin")}:/usr/bin:/bin`;
  const run = execa({ cwd, extendEnv: false, env: { PATH, HOME: cwd, DEMO_TOKEN: token } });
  const launcher = packagePath("src/guest/python/rewardkit_launcher.py");
  return async () => {
    const time = await seconds(async () => {
      await run`tasks/lookup/solution/solve.sh ./proxy.sh`;
      await run`python3 -B ${launcher} tasks/lookup/tests --workspace . --output reward.json`;
    });
    if (JSON.parse(readFileSync(join(cwd, "reward.json"), "utf8")).reward !== 1) throw new Error("The floor failed.");
    return [time];
  };
}
