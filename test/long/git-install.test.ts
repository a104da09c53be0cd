import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { demoOutcomes, fingerprint, freshClone, outcomesIn, shellWith } from "../support/package.ts";
import { tempDir } from "../support/project.ts";

test.each([
  ["globally", "--global --prefix ../global", "global/lib", "connector-evals", "demo-*"],
  ["as a project's dependency", "--prefix .", "study", "npx --no connector-evals", "demo-cross-app"],
])(
  "installed from a git URL %s, it passes the demo and leaves its package alone",
  async (_, how, at, command, tasks) => {
    const dir = tempDir();
    const study = join(dir, "study");
    mkdirSync(study);
    const shell = shellWith(join(dir, "global"));
    await freshClone(join(dir, "clone"));
    await shell(`npm install ${how} --no-audit git+file://${dir}/clone && rm -rf ../clone`, study);
    const installed = join(dir, at, "node_modules/connector-evals");
    const before = fingerprint(installed);

    await shell(`${command} init && ${command} run configs/demo.yaml -e local --task-name '${tasks}'`, study);

    expect(await outcomesIn(shell, study, "jobs", command)).toEqual(demoOutcomes(tasks));
    expect(fingerprint(installed)).toEqual(before);
  },
);
