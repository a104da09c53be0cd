import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { cachePath } from "../../src/base/cache.ts";
import { RUNTIME_DIR, TOOLBOX_DIR } from "../../src/guest/layout.ts";
import { tempProject } from "../support/project.ts";
import { buildProgram, localSandbox, processesWith } from "../support/sandbox.ts";

const background = (marker) => `setsid bash -c 'exec -a ${marker} sleep 600' &`;
const patiently = { timeout: 10_000 };

test("the user is root in /app, with the toolbox and the folders that scripts write to", async () => {
  const { sh } = await localSandbox();
  expect(await sh("whoami; pwd; echo a b | awk '{print $2}'")).toBe("root\n/app\nb");
  expect(await sh("env node -v; env python3 -V; mcpc --version")).toMatch(/^v22\..*\nPython 3\.12\..*\n0\.2\.6$/);
  await sh("set -e; jq -V; rg -V; curl -V; uv -V; command -v mcp-remote rewardkit");
  await sh("touch {/etc,/usr/local/bin,/app,/tmp,/root,/opt,/logs}/new");
});

test("the home folder, a project's .env, the cache and the environment are out of reach", async () => {
  const cache = cachePath();
  const home = tempProject({ ".ssh/key": "private" });
  const project = tempProject({ ".env": "TOKEN=private" });
  vi.stubEnv("CONNECTOR_EVALS_CACHE", cache).stubEnv("HOME", home.dir).stubEnv("HOST_ONLY", "private");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { sh } = await localSandbox({ hide: [project.dir] });
  for (const path of [`${homedir()}/.ssh/key`, `${project.dir}/.env`, cache]) {
    await expect(sh(`ls ${path}`)).rejects.toThrow("No such file");
  }
  expect(await sh("env | cut -d= -f1 | sort | xargs")).toBe("HOME LANG PATH PWD SHLVL _");
  const visible = await sh("cat /proc/[0-9]*/{environ,cmdline} 2>/dev/null; true");
  expect(visible).not.toContain("HOST_ONLY");
  expect(visible).not.toContain(cache);
});

test("a folder to hide is covered even among the host's programs", async () => {
  const { sh } = await localSandbox({ hide: ["/usr/share/doc"] });
  expect(await sh("ls -A /usr/share/doc")).toBe("");
});

test("the host's processes and loopback ports, and other sandboxes, are out of reach", async () => {
  const marker = randomUUID();
  const server = createServer((socket) => socket.end("reached")).listen(0, "127.0.0.1");
  await once(server, "listening");
  const sleeper = execa("sleep", ["600"], { argv0: marker, reject: false });
  onTestFinished(() => void [server.close(), sleeper.kill()]);
  const [first, second] = await Promise.all([localSandbox(), localSandbox()]);
  await first.sh(`touch /tmp/mine /dev/shm/mine /app/mine; ${background(marker)}`);

  expect(await second.sh("cat /proc/[0-9]*/cmdline")).not.toContain(marker);
  expect(await second.sh("find /tmp /dev/shm /app -name mine")).toBe("");
  await expect(second.sh(`cat </dev/tcp/127.0.0.1/${server.address().port}`)).rejects.toThrow("refused");
  expect(await second.sh("tail -n +3 /proc/net/dev | cut -d: -f1 | xargs -n1")).toMatch(/^lo$/m);
  expect(await second.sh("tail -n +2 /proc/net/route")).toBe("");
});

test("layers are read-only and stay so, and a sandbox has only those that it names", async () => {
  const layer = (name) => ({ name, files: [{ path: `bin/${name}`, content: `#!/bin/sh\necho I am ${name}` }] });
  const { sh } = await localSandbox({ layers: [layer("test-a"), layer("test-b")], wanted: ["test-a"] });
  expect(await sh(`test-a; ls ${TOOLBOX_DIR}`)).toBe("I am test-a\nbase\ntest-a");
  await expect(sh(`touch ${TOOLBOX_DIR}/test-a/new`)).rejects.toThrow("Read-only");
  await expect(sh(`mount -o remount,bind,rw ${TOOLBOX_DIR}/test-a`)).rejects.toThrow(/permission denied/i);
  await expect(sh("unshare --user true")).rejects.toThrow("not permitted");
  for (const path of [`${TOOLBOX_DIR}/base`, RUNTIME_DIR, "/usr/bin", "/proc"]) {
    expect(await sh(`awk '$2 == "${path}" {print $4}' /proc/mounts`)).toMatch(/^ro,/);
  }
});

test("mcpc keeps credentials in the sandbox's files, since the kernel's keyring is denied", async () => {
  const { sh } = await localSandbox();
  const keychain = `${TOOLBOX_DIR}/base/lib/node_modules/@apify/mcpc/dist/lib/auth/keychain.js`;
  await sh(`node -e 'import("${keychain}").then((k) => k.storeKeychainSessionHeaders("@test", { a: "made-up" }))'`);
  expect(await sh("cat ~/.mcpc/credentials.json")).toContain("made-up");
});

test("a background process lives until the sandbox stops, and no longer", async () => {
  const marker = randomUUID();
  const { sh, stop } = await localSandbox();
  await sh(background(marker));
  await sh("sleep 0.2");
  expect(processesWith(marker)).toHaveLength(1);
  await stop();
  expect(processesWith(marker)).toEqual([]);
  await expect(sh("true")).rejects.toThrow("has been stopped");
});

test("a sandbox outlives its owner's Ctrl-C, but not its owner", async () => {
  const marker = randomUUID();
  const program = await buildProgram(`
    import { prepareLocal } from "@/sandboxes/local.ts";
    const sandbox = await (await prepareLocal([], { hide: [], say() {} }))([]);
    await sandbox.exec({ command: ${JSON.stringify(background(marker))} });
    process.on("SIGINT", async () => console.log((await sandbox.exec({ command: "echo teardown" })).stdout));
    console.log("ready");`);
  const owner = execa(process.execPath, [program], { detached: true, reject: false });
  onTestFinished(() => void owner.kill("SIGKILL"));
  const lines = owner.iterable();
  expect((await lines.next()).value).toBe("ready");
  process.kill(-owner.pid, "SIGINT");
  expect((await lines.next()).value).toBe("teardown");
  await expect.poll(() => processesWith(marker), patiently).toHaveLength(1);
  owner.kill("SIGKILL");
  await expect.poll(() => processesWith(marker), patiently).toEqual([]);
});
