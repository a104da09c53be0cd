import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { installBubblewrap, spawnConfined } from "../../../src/environment/bubblewrap.ts";
import { connectDaemon } from "../../../src/environment/daemon.ts";
import { installLayers } from "../../../src/environment/local.ts";
import { ETC_FILES, systemMounts } from "../../../src/environment/mounts.ts";
import { packagePath } from "../../../src/package.ts";
import { readFolder } from "../../../src/project/folder.ts";
import { TOOLBOX_DIR } from "../../../src/sandbox/layout.ts";

export const CLOUD = "stand_in_cloud:Cloud";

/**
 * A provider's API, for `--env CLOUD` under `env`. Its sandboxes see no file of the project or the run, and reach only
 * `ports` of this machine's loopback, which stand for the internet.
 */
export async function startCloud({ ports = [], failing = [] } = {}) {
  const running = new Map();
  const created = [];
  const methods = {
    async create({ id, context, policy }) {
      const starting = boot(context, ports);
      running.set(id, starting);
      created.push({ id, policy, files: readFolder(context) });
      await starting;
    },
    async delete({ id }) {
      await running.get(id)?.then((sandbox) => sandbox.stop());
      running.delete(id);
    },
    exec: async ({ id, request }) => (await running.get(id)).exec(request),
  };
  const transfer = async ({ id, method, source, target }) => (await running.get(id))[method](source, target);
  const server = createServer(async (request, response) => {
    const call = await json(request);
    const work = failing.includes(call.method)
      ? Promise.reject(new Error("503 from the provider"))
      : (methods[call.method] ?? transfer)(call);
    const reply = await work.then(
      (result) => ({ result }),
      (error) => ({ error: error.message }),
    );
    response.end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(async () => {
    await Promise.allSettled([...running.keys()].map((id) => methods.delete({ id })));
    server.close();
  });
  const env = {
    PYTHONPATH: import.meta.dirname,
    STAND_IN_URL: `http://127.0.0.1:${server.address().port}`,
    STAND_IN_API_KEY: "stand-in-key-0123456789abcdef",
  };
  return { env, created, running };
}

/** Has what the Dockerfile would build from this context: its layers and its PATH, and none of our programs. */
async function boot(context, ports) {
  const bwrap = await installBubblewrap(() => {});
  const layers = readdirSync(join(context, "layers")).map((name) => ({
    name,
    files: readFolder(join(context, "layers", name)),
  }));
  const dirs = await installLayers(bwrap, layers, () => {});
  const path = readFileSync(join(context, "Dockerfile"), "utf8").match(/^ENV PATH=(\S+)/m)[1];
  const linked = layers.map(({ name }) => `${TOOLBOX_DIR}/${name}/bin`).join(":");
  const options = [
    ...systemMounts([]),
    ...[...dirs].flatMap(([name, dir]) => ["--ro-bind", dir, `${TOOLBOX_DIR}/${name}`]),
    ...["--ro-bind", packagePath("dist/sandbox"), "/provider"],
    ...["--setenv", "PATH", path.replace(`${TOOLBOX_DIR}/bin`, linked), "--setenv", "HOME", "/root", "--chdir", "/app"],
  ];
  const { child } = spawnConfined(bwrap, options, [`${TOOLBOX_DIR}/base/bin/node`, "/provider/daemon.cjs"]);
  const sandbox = await connectDaemon(child);
  await sandbox.writeFiles(ETC_FILES);
  await sandbox.listen({ names: [], ports }, ({ socket, port }) =>
    ports.includes(port) ? pipeline(socket, connect(port, "127.0.0.1"), socket, () => {}) : socket.destroy(),
  );
  return sandbox;
}
