import { expect, test } from "vitest";
import { ANSWER, checkOversized, checkTaskLimits, take, task } from "../support/limits.ts";
import { withEngine } from "./support.ts";

const setting = (name, ...files) => `${name}=$(cd /sys/fs/cgroup; cat ${files.join(" ")} 2>/dev/null)`;
const HAS_DEFAULTS = `${setting("memory", "memory.max", "memory/memory.limit_in_bytes")}
${setting("processes", "pids.max", "pids/pids.max")}
[ "$memory" -le $((8 << 30)) ] && [ "$processes" = 8192 ] && ${ANSWER}`;
const composed = (name, solve, main) => ({
  ...task(name, solve),
  [`tasks/${name}/environment/docker-compose.yaml`]: `services: {main: ${main}}`,
});

withEngine(() => {
  test("a task's limits and the defaults hold, with Compose too, and storage_mb is said not to", async () => {
    const { records, stderr } = await checkTaskLimits("docker", {
      ...task("defaults", HAS_DEFAULTS),
      ...task(
        "fraction",
        `grep -q ^50000 /sys/fs/cgroup/cpu{.max,/cpu.cfs_quota_us} && ${ANSWER}`,
        "[environment]\ncpus = 0.5",
      ),
      ...composed("compose-defaults", HAS_DEFAULTS, "{environment: {A: b}}"),
      ...composed("compose-cpus", HAS_DEFAULTS, "{deploy: {resources: {limits: {cpus: '1'}}}}"),
      ...composed("compose-own", `${take(300)} && ${ANSWER}`, "{deploy: {resources: {limits: {memory: 200M}}}}"),
    });
    expect(records).toMatchObject({
      defaults: { outcome: "passed" },
      fraction: { outcome: "passed" },
      "compose-defaults": { outcome: "passed" },
      "compose-cpus": { outcome: "passed" },
      "compose-own": { outcome: "failed", cause: "memory limit" },
    });
    expect(records["compose-own"].warnings[0]).toContain("200 MB of memory");
    expect(stderr).toContain("Docker does not hold storage_mb");
    expect(stderr).not.toContain("engine cannot hold");
  });

  test("a sparse file of 5 GB is left out and named, and the trajectory and the cost are kept", () =>
    checkOversized("docker"));
});
