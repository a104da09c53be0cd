import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { limitsOf } from "../../src/plan/limits.ts";
import { thisMachine } from "../../src/sandboxes/machine.ts";
import { localSandbox } from "../support/sandbox.ts";

const limited = (wanted, more = {}) =>
  localSandbox({ limits: { ...limitsOf(wanted, "local", thisMachine()), ...more }, hide: ["/usr/share/doc"] });
const hold = (megabytes, seconds) =>
  `python3 -c 'import time; x = b"x" * (${megabytes} << 20); time.sleep(${seconds})'`;
const CORES = "python3 -c 'import os; print(*os.sched_getaffinity(0))'";

test("no place takes more than the storage, and a full one leaves room for logs and for grading", async () => {
  const { sh, limitsHit } = await limited({ storage_mb: 4 });
  const mounts = (await sh(`awk '$4 ~ /^rw/ && $3 == "tmpfs" {print $2}' /proc/mounts`)).split("\n");
  const folders = await sh(`for path in ${mounts.join(" ")}; do [ ! -d $path ] || echo $path; done`);
  expect(new Set(folders.split("\n"))).toEqual(new Set(["/", "/logs", "/logs/artifacts", "/dev/shm"]));
  for (const place of ["/app", "/tmp", "/root", "/etc", "/logs", "/logs/artifacts", "/dev/shm"]) {
    await sh(`head -c 3M /dev/zero >${place}/x`);
    await expect(sh(`head -c 5M /dev/zero >${place}/x`), place).rejects.toThrow("No space left");
    await sh(`rm ${place}/x`);
  }
  for (const place of ["/dev", "/usr/share/doc"]) await expect(sh(`touch ${place}/x`)).rejects.toThrow("Read-only");

  await sh("cat /dev/zero >/app/x; cat /dev/zero >/logs/artifacts/x; echo kept >/logs/log");
  await expect(sh("echo 1 >/tmp/tests")).rejects.toThrow("No space left");
  expect(await limitsHit()).toEqual([{ resource: "storage", amount: 4, byTask: true }]);
  await sh("echo 1 >/tmp/tests");
});

test("the largest process is killed when together they pass the memory, and the others go on", async () => {
  const { sh, limitsHit } = await limited({ memory_mb: 100 });
  const codes = await sh(`${hold(30, 600)} & small=$!; ${hold(75, 600)}; echo $?; kill $small; wait $small; echo $?`);
  expect(codes).toBe("137\n143");
  expect(await limitsHit()).toEqual([{ resource: "memory", amount: 100, byTask: true }]);
});

test("reserved addresses, pages that processes share and files within the storage are not counted as memory", async () => {
  const { sh, limitsHit } = await limited({ memory_mb: 64 });
  await sh("head -c 70M /dev/zero >/tmp/x");
  await sh("node -e 'new WebAssembly.Memory({ initial: 1, maximum: 65536 }); setTimeout(() => {}, 300)'");
  await sh(`python3 -c 'import os, time; x = b"x" * (30 << 20); os.fork(); os.fork(); time.sleep(0.5)'`);
  expect(await sh("ulimit -v")).toBe("unlimited");
  expect(await limitsHit()).toEqual([]);
});

test("files in several places count as memory once they pass the storage", async () => {
  const { exec, sh, limitsHit } = await limited({ memory_mb: 30, storage_mb: 30 });
  const command = "for place in /app /logs/artifacts /dev/shm; do head -c 28M /dev/zero >$place/x; done; sleep 600";
  expect(await exec({ command })).toMatchObject({ code: 137 });
  expect(await limitsHit()).toMatchObject([{ resource: "storage" }]);
  expect(await sh("sleep 0.6; echo alive")).toBe("alive");
});

test("too many processes are all killed, and the sandbox goes on", async () => {
  const process = { resource: "process", amount: 20, byTask: false };
  const [{ exec, sh, limitsHit }, other] = await Promise.all([limited({}, { process }), limited({})]);
  await other.sh("sleep 600 & echo $! >/tmp/pid");
  expect(await sh("ulimit -u")).toBe("276");
  expect(await exec({ command: "for _ in {1..24}; do sleep 600 & done; wait" })).toMatchObject({ code: 137 });
  expect(await limitsHit()).toEqual([process]);
  await expect.poll(() => sh("cat /proc/[0-9]*/comm"), { timeout: 10_000 }).not.toContain("sleep");
  await other.sh("kill -0 $(cat /tmp/pid)");
});

test("sandboxes with cpus get different cores, and cannot take more", async () => {
  const first = await limited({ cpus: 1 });
  // Each trial's verifier starts before the next trial's agent.
  await limited({ cpus: 1 }, { role: "verifier" });
  const [second, free] = await Promise.all([limited({ cpus: 0.5 }), limited({})]);
  const cores = await Promise.all([first, second].map(({ sh }) => sh(CORES)));
  expect(cores.join(" ")).toMatch(/^\d+ \d+$/);
  const all = (await free.sh(CORES)).split(" ");
  expect(all.length).toBeGreaterThanOrEqual(availableParallelism());
  expect(new Set(cores).size).toBe(Math.min(all.length, 2));
  expect(await first.sh(`taskset -c ${all.join(",")} ${CORES}`)).toBe(cores[0]);
  expect(await free.sh("cat /proc/self/oom_score_adj")).toBe("1000");
});

test("a sparse file that is larger than the storage reaches another sandbox whole", async () => {
  const [agent, verifier] = await Promise.all([limited({ storage_mb: 2 }), limited({ storage_mb: 2 })]);
  await agent.mark();
  await agent.sh("seq 50000 >a; truncate -s 6M a; seq 50000 >>a; truncate -s 12M a");
  expect(await verifier.restore(await agent.snapshot("agent"), "agent")).toMatchObject({ failed: [] });
  expect(await verifier.sh("cksum a")).toBe(await agent.sh("cksum a"));
});
