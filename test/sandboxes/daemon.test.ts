import { spawn } from "node:child_process";
import { PassThrough, Writable } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { openChannel } from "../../src/sandboxes/channel.ts";
import { connectDaemon } from "../../src/sandboxes/daemon.ts";
import { localSandbox } from "../support/sandbox.ts";

test("a command gets its folder and variables, and gives its status and both outputs", async () => {
  const { exec } = await localSandbox();
  const command = 'echo "$PWD $WORD"; echo wrong >/dev/stderr; exit 3';
  const result = await exec({ command, cwd: "/tmp", env: { WORD: "é $x" }, user: "root" });
  expect(result).toEqual({ code: 3, stdout: "/tmp é $x\n", stderr: "wrong\n" });
  expect((await exec({ command: "kill -TERM $$" })).code).toBe(143);
  await expect(exec({ command: "true", cwd: "/missing" })).rejects.toThrow("no folder /missing");
  await expect(exec({ command: "true", user: "ann" })).rejects.toThrow('no "ann"');
});

test("output is whole when a background process still holds it, and that process can go on writing", async () => {
  const { sh } = await localSandbox();
  const later = "(until [ -e /tmp/go ]; do sleep 0.02; done; seq 200000 && touch /tmp/done) &";
  const outputs = await Promise.all(Array.from({ length: 8 }, () => sh(`${later} seq 50000`)));
  expect(outputs.map((output) => output.split("\n").length)).toEqual(Array(8).fill(50000));
  await sh("touch /tmp/go; until [ -e /tmp/done ]; do sleep 0.02; done", { timeoutSec: 30 });
});

test("of an endless output, the end is kept", async () => {
  const output = await (await localSandbox()).sh("yes | head -c 50000000; echo last");
  expect(output.length).toBeLessThan(17_000_000);
  expect(output.slice(0, 40)).toMatch(/^\[\d+ bytes left out\]/);
  expect(output.slice(-4)).toBe("last");
});

test("a timeout or an abort kills the command with its children", async () => {
  const { sh } = await localSandbox();
  const sleepers = () => sh("cat /proc/[0-9]*/comm | grep -c sleep; true");
  const abort = new AbortController();
  const aborted = sh("sleep 600 & sleep 600", { signal: abort.signal });
  await expect.poll(sleepers, { timeout: 10_000 }).toBe("2");
  abort.abort(new Error("interrupted"));
  await expect(aborted).rejects.toThrow("interrupted");
  await expect(sh("sleep 600 & sleep 600", { timeoutSec: 0.3 })).rejects.toThrow("timed out after 0.3 seconds");
  await expect.poll(sleepers, { timeout: 10_000 }).toBe("0");
});

test("the daemon does not go by Node's name, so an agent that kills Node spares it", async () => {
  const { sh } = await localSandbox();
  expect(await sh("cat /proc/$PPID/{comm,cmdline}")).not.toContain("node");
});

test("when the daemon dies, pending and later calls say so", async () => {
  const { sh, writeFiles } = await localSandbox();
  await expect(sh("kill -KILL $PPID; sleep 600")).rejects.toThrow("The sandbox ended unexpectedly (exit 137)");
  await expect(writeFiles([])).rejects.toThrow("The sandbox ended unexpectedly");
});

test("connections that hang up just as the daemon dies do not bring down this process", async () => {
  const child = spawn("cat", { stdio: "pipe" });
  const stdout = new PassThrough();
  const channel = openChannel(
    Object.assign(child, { stdout, stdin: new Writable({ write: (_, __, done) => done(), final() {} }) }),
  );
  const streams = Array.from({ length: 20 }, () => channel.open("accept"));
  await tick();
  stdout.end();
  for (const stream of streams) {
    await tick();
    expect(() => stream.destroy()).not.toThrow();
  }
  child.kill();
  await channel.close();
});

test("a sandbox whose daemon is frozen still stops", async () => {
  const { sh, stop } = await localSandbox();
  await expect(sh("kill -STOP $PPID; sleep 600", { timeoutSec: 0.5 })).rejects.toThrow("timed out");
  const pending = expect(sh("true")).rejects.toThrow("has been stopped");
  await stop();
  await pending;
});

test("a daemon that cannot start is explained in its own words", async () => {
  await expect(connectDaemon(spawn("sh", ["-c", "echo no such image >&2; exit 125"]))).rejects.toThrow(
    "exit 125: no such image",
  );
  await expect(connectDaemon(spawn("/missing/program"))).rejects.toThrow("ENOENT");
});
