import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { readFolder } from "../../../src/base/folder.ts";
import { packagePath } from "../../../src/base/package.ts";
import { TOOLBOX_DIR } from "../../../src/guest/layout.ts";
import { installBubblewrap, spawnConfined } from "../../../src/sandboxes/bubblewrap.ts";
import { connectDaemon } from "../../../src/sandboxes/daemon.ts";
import { installLayers } from "../../../src/sandboxes/local.ts";
import { ETC_FILES, systemMounts } from "../../../src/sandboxes/mounts.ts";

export const CLOUD = "stand_in_cloud:Cloud";

/**
 * A provider's API, for `--env CLOUD` under `env`. Its sandboxes see no file of the project or the run, and reach only
 * `ports` of this machine's loopback, which stand for the internet.
 */
export async function startCloud({ ports = [], failing = [] } = {}) {
  const running = new Map();
  const created = [];
  const commands = [];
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
    async exec({ id, request }) {
      commands.push(request.command);
      return (await running.get(id)).exec(request);
    },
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
  return { env, created, commands, running };
}

async function boot(context, ports) {
  const bwrap = await installBubblewrap(() => {});
  const image = existsSync(join(context, "layers")) ? await baseImage(bwrap, context) : hostImage();
  const options = [
    ...image,
    ...["--ro-bind", packagePath("dist/guest"), "/provider/daemon", "--ro-bind", process.execPath, "/provider/node"],
    ...["--setenv", "HOME", "/root", "--chdir", "/app"],
  ];
  const { child } = spawnConfined(bwrap, options, ["/provider/node", "/provider/daemon/daemon.cjs"]);
  const sandbox = await connectDaemon(child);
  await sandbox.writeFiles(ETC_FILES.filter(({ path }) => !image.includes(path)));
  if (image.includes("--share-net")) return sandbox;
  await sandbox.listen({ names: [], ports }, ({ socket, port }) =>
    ports.includes(port) ? pipeline(socket, connect(port, "127.0.0.1"), socket, () => {}) : socket.destroy(),
  );
  return sandbox;
}

/** The layers that the Dockerfile would install from this context. As on Tensorlake, its PATH is lost. */
async function baseImage(bwrap, context) {
  const names = readdirSync(join(context, "layers"));
  const layers = names.map((name) => ({ name, files: readFolder(join(context, "layers", name)) }));
  const dirs = await installLayers(bwrap, layers, () => {});
  const commands = [...dirs].flatMap(([name, dir]) =>
    name === "base" ? [] : readdirSync(join(dir, "bin")).map((command) => [name, command]),
  );
  return [
    ...systemMounts([]),
    ...[...dirs].flatMap(([name, dir]) => ["--ro-bind", dir, `${TOOLBOX_DIR}/${name}`]),
    ...commands.flatMap(([name, command]) => [
      "--symlink",
      `../${name}/bin/${command}`,
      `${TOOLBOX_DIR}/bin/${command}`,
    ]),
    ...["--setenv", "PATH", "/usr/bin:/bin"],
  ];
}

/** Stands for any image of a task's own: this machine's programs, with its way to the package registries. */
function hostImage() {
  const python = execFileSync("python3", ["-c", "import sys; print(sys.base_prefix)"], { encoding: "utf8" }).trim();
  const settings = Object.entries(process.env).filter(([name]) =>
    /^(pip|uv|npm_config)_\w*(index|registry)|proxy|cert|_ca_/i.test(name),
  );
  const files = settings.map(([, value]) => value).filter((value) => value.startsWith("/"));
  const shared = [python, "/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/pip.conf", ...files];
  return [
    ...systemMounts([]).slice(0, -3),
    ...[...new Set(["/etc/ssl", ...shared])].flatMap((path) => (existsSync(path) ? ["--ro-bind", path, path] : [])),
    ...settings.flatMap((entry) => ["--setenv", ...entry]),
    ...["--share-net", "--setenv", "PATH", `${python}/bin:/usr/bin:/bin`],
  ];
}
