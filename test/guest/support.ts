import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { BEGIN_AGENT_PHASE, trialFiles } from "../../src/generate/trial-files.ts";
import { CALLS_FILE, SHIM_DIR } from "../../src/guest/layout.ts";
import { appSchema } from "../../src/project/app-schema.ts";
import { mcpServerSchema } from "../../src/project/cell-schema.ts";
import { prepareLocal } from "../../src/sandboxes/local.ts";

export const TOKEN = "s3cr3t-value-9f8e7d6c5b4a";

const app = (name, settings = {}) => ({ name, settings: appSchema.parse(settings) });
export const server = (fields) => mcpServerSchema.parse({ name: "shop", ...fields });
export const cell = (fields) => ({
  app: "shop",
  connector: "mcp",
  servers: [],
  clientServers: [],
  commands: [],
  ...fields,
});
export const script = (path, body) => ({ path, content: `#!/bin/bash\n${body}\n`, executable: true });

let prepared: ReturnType<typeof prepareLocal> | undefined;

/** A real local sandbox with one trial's files, in the agent's phase. The test server is at /fixtures/server.cjs. */
export async function startTrial(setup = {}, files = []) {
  prepared ??= prepareLocal([], { hide: [], say() {} });
  const sandbox = await (await prepared)([]);
  onTestFinished(() => sandbox.stop());
  await sandbox.writeFiles([
    ...trialFiles({
      apps: [app("shop", { commands: ["shop"], token_prefixes: ["shop_"] })],
      cells: [],
      commands: [],
      serverEnv: {},
      secretValues: [TOKEN],
      allowEscapes: false,
      ...setup,
    }),
    { path: "/fixtures/server.cjs", content: readFileSync(new URL("fixtures/server.cjs", import.meta.url)) },
    ...files,
  ]);
  const sh = (command, env = {}) =>
    sandbox.exec({ command: `PATH=${SHIM_DIR}:$PATH\n${command}`, env, timeoutSec: 90 });
  await sh(BEGIN_AGENT_PHASE);
  return {
    sandbox,
    sh,
    events: async () => (await sh(`cat ${CALLS_FILE}`)).stdout.split("\n").filter(Boolean).map(JSON.parse),
    /** Serves MCP over HTTP on the sandbox's port 8000. */
    serve: () => sh(`node /fixtures/server.cjs http ${TOKEN} >/tmp/up 2>&1 & ${until("[ -s /tmp/up ]")}`),
  };
}

/** A shell command that waits for another to succeed, and exits 99 if it does not. */
export function until(condition) {
  return `for try in {1..500} last; do [ $try = last ] && exit 99; ${condition} && break; sleep 0.02; done`;
}
