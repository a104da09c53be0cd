import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { printedBy } from "../support/harbor.ts";
import { tempProject } from "../support/project.ts";

test("Harbor has every private name that the bridge uses, and one module holds them all", async () => {
  const names = await printedBy("test/harbor/private_names.py", packagePath("src/harbor/connector_evals_bridge"));
  expect(names).toMatchObject({ missing: [], elsewhere: [] });
  expect(names.present).toContain("Trial._are_agent_logs_downloaded");
});

test("a private name that Harbor lacks is found, and so is one outside that module", async () => {
  const { dir } = tempProject({
    "harbor_private.py": "from harbor.trial.trial import Trial\ndef use(trial: Trial): trial._dropped()\n",
    "other.py": "def use(trial): trial._network_plan(None)\n",
  });
  expect(await printedBy("test/harbor/private_names.py", dir)).toEqual({
    present: [],
    missing: ["Trial._dropped"],
    elsewhere: ["other.py: _network_plan"],
  });
});

test("Harbor's viewer opens a stored run that names classes which the bridge no longer has", async () => {
  const project = tempProject({});
  cpSync(packagePath("test/fixtures/stored-run"), join(project.dir, "run"), { recursive: true });
  expect(project.read("run/cli--demo/config.json")).toContain("hosted:HostedEnvironment");
  const jobs = await printedBy("test/run/viewer.py", join(project.dir, "run"));
  for (const job of ["cli--demo", "mcp--demo"]) {
    expect(jobs[job].rewards).toHaveLength(project.glob(`run/${job}/*/result.json`).length);
  }
});
