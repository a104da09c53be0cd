import { once } from "node:events";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { buildProgram } from "../support/sandbox.ts";

/** Gives a function that starts a process which builds one key, in steps `ms` apart, and prints its folder. */
async function builders() {
  const cache = tempProject();
  const program = await buildProgram(`
    import { writeFileSync } from "node:fs";
    import { setTimeout } from "node:timers/promises";
    import { buildOnce } from "@/toolbox/once.ts";
    console.log(await buildOnce("key", async (dir) => {
      writeFileSync(dir + "/started-" + process.pid, "");
      console.error("building");
      await setTimeout(Number(process.argv[2]));
      if (process.argv[3]) throw new Error(process.argv[3]);
      writeFileSync(dir + "/finished", "");
    }));`);
  return (ms, ...failure) => {
    const env = { CONNECTOR_EVALS_CACHE: cache.dir };
    const child = execa(process.execPath, [program, String(ms), ...failure], { env, reject: false });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
}

test("processes that start together build once, and share the result", async () => {
  const start = await builders();
  const results = await Promise.all([start(700), start(700), start(700)]);
  expect(results.map(({ stderr }) => stderr).sort()).toEqual(["", "", "building"]);
  expect(new Set(results.map(({ stdout }) => stdout)).size).toBe(1);
  expect(readdirSync(results[0].stdout)).toContain("finished");
});

test("a build that failed or was killed is done again from nothing", async () => {
  const start = await builders();
  expect((await start(0, "no network")).stderr).toContain("no network");
  const killed = start(600_000);
  await once(killed.stderr, "data");
  killed.kill("SIGKILL");
  const next = start(0);
  const { stdout: dir } = await next;
  expect(readdirSync(dir)).toEqual(["finished", `started-${next.pid}`]);
  expect(readdirSync(dirname(dir))).toHaveLength(2);
});
