import { chmodSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { arm, writeRun } from "../report/support.ts";
import { tempProject } from "../support/project.ts";

const NO_DESKTOP = { env: { BROWSER: "no-such-browser" } };

test("view writes the latest run's report, and prints its path where there is no browser", async () => {
  const { dir, cli, glob } = tempProject();
  for (const name of ["a", "b", "c"]) writeRun(join(dir, "jobs", name), arm("mcp", "P"));
  for (const name of ["a", "c"]) utimesSync(join(dir, "jobs", name, "run.json"), 1, 1);
  const result = await cli(["view"], NO_DESKTOP);
  expect(result).toMatchObject({
    exitCode: 0,
    stdout: join(dir, "jobs/b/report.html"),
    stderr: expect.stringContaining("No browser"),
  });
  expect(glob("jobs/*/report.html")).toEqual(["jobs/b/report.html"]);
});

test("view hands the page to the user's browser", async () => {
  const { dir, cli, read } = tempProject({ browser: '#!/bin/sh\necho "$1" > opened' });
  chmodSync(join(dir, "browser"), 0o755);
  writeRun(join(dir, "my run"), arm("mcp", "P"));
  await cli(["view", "my run"], { env: { BROWSER: join(dir, "browser") } });
  await expect.poll(() => read("opened"), { timeout: 20_000 }).toBe(`file://${dir}/my%20run/report.html\n`);
});

test("an unfinished run's report is brought up to date", async () => {
  const { dir, cli, read } = tempProject();
  for (const tasks of ["P", "P P"]) {
    writeRun(join(dir, "run"), arm("mcp", tasks), { finished_at: null });
    await cli(["view", "run"], NO_DESKTOP);
  }
  expect(read("run/report.html")).toContain("task-2");
});

test("a report.html of the user's own is never overwritten", async () => {
  const { dir, cli, read } = tempProject({ "run/report.html": "mine" });
  writeRun(join(dir, "run"), arm("mcp", "P"));
  expect(await cli(["view", "run"], NO_DESKTOP)).toMatchObject({ exitCode: 2 });
  expect(read("run/report.html")).toBe("mine");
});

test("with no run, view says how to make one", async () => {
  expect(await tempProject().cli(["view"], NO_DESKTOP)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("connector-evals run"),
  });
});
