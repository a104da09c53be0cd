// The suite's client scenarios judge what reaches a server through the wrapper and the gateway. Those on OAuth, and
// those on what only a client decides, do not apply.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import packageJson from "../../package.json" with { type: "json" };
import { packagePath } from "../../src/base/package.ts";
import { installLayer } from "../../src/toolbox/install.ts";
import { packagesLayer } from "../../src/toolbox/layers.ts";
import { CLI, tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const SUITE = { conda: ["nodejs=22"], npm: ["@modelcontextprotocol/conformance@0.2.0-alpha.12"] };
const SDK = `@modelcontextprotocol/client@${packageJson.devDependencies["@modelcontextprotocol/client"].slice(1)}`;

test.each([
  ["initialize", "2025-11-25"],
  ["tools_call", "2025-06-18"],
  ["tools_call", "2026-07-28"],
  ["elicitation-sep1034-client-defaults", "2025-11-25"],
  ["sse-retry", "2025-11-25"],
  ["request-metadata", "2026-07-28"],
  ["sep-2322-client-request-state", "2026-07-28"],
  ["http-standard-headers", "2026-07-28"],
  ["http-custom-headers", "2026-07-28"],
  ["json-schema-2020-12-preservation", "2026-07-28"],
])("the conformance scenario %s passes in %s", async (scenario, REVISION) => {
  const bin = join(await installLayer(packagesLayer("conformance", SUITE), () => {}), "bin");
  const client = readFileSync(packagePath("test/support/mcp/conformance-client.cjs"), "utf8");
  const project = tempProject({
    "apps/shop/app.yaml": JSON.stringify({ install: { npm: [SDK] } }),
    ...cellFiles("shop", "mcp"),
    // No probe talks to a server that is for a cell's own client.
    ...cellFiles("shop", "client", "kind: cli\nservers_from: mcp\n", {
      "setup.sh": `#!/bin/bash\ncat > /tmp/client.cjs <<'END'\n${client}\nEND\n`,
    }),
    ...taskFiles("call", {
      solve: "NODE_PATH=/opt/connector-evals/toolbox/app-shop/lib/node_modules node /tmp/client.cjs",
    }),
    "configs/study.yaml": "connector: client\ntasks: [tasks]\n",
  });
  const command = `${process.execPath} ${packagePath("test/support/mcp/conformance-trial.mjs")} ${CLI}`;
  const args = ["--command", command, "--scenario", scenario, "--spec-version", REVISION, "--timeout", "280000"];
  const { all } = await execa(join(bin, "conformance"), ["client", ...args, "--output-dir", "found"], {
    cwd: project.dir,
    env: { REVISION, PATH: bin + delimiter + process.env.PATH },
    all: true,
    reject: false,
  });

  const checks = project.glob("found/**/checks.json").flatMap((path) => JSON.parse(project.read(path)));
  const told = all + project.glob("jobs/**/oracle.txt").map(project.read);
  // How soon a client reconnects depends on the machine's load.
  const judged = checks.filter(({ id }) => id !== "client-sse-retry-timing");
  expect(
    judged.filter(({ status }) => ["FAILURE", "WARNING"].includes(status)),
    told,
  ).toEqual([]);
  expect(
    judged.map(({ status }) => status),
    told,
  ).toContain("SUCCESS");
  expect(project.glob("jobs/**/requests.jsonl").map(project.read).join()).toContain('"app":"shop"');
});
