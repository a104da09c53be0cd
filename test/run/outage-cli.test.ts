import { join } from "node:path";
import { expect, test } from "vitest";
import { cellFiles, taskFiles } from "../support/shop.ts";
import { cheapProject, ORACLE, RUN } from "./support.ts";

const server = (state) => `const { readFileSync } = require("node:fs");
require("node:http")
  .createServer((_, response) => response.writeHead(Number(readFileSync(${JSON.stringify(state)}))).end("42"))
  .listen(process.env.PORT, "127.0.0.1");
`;

test("an outage stops the run with exit 3, and its trials run again and count as not started", async () => {
  const project = cheapProject(`connectors: [cli, cli-v2]\nn_attempts: 4\n${ORACLE}`, {
    ...taskFiles("buy", { solve: "curl -sSf https://api.shop.test/value >answer.txt" }),
    ...cellFiles("shop", "cli", "hosts: [api.shop.test]\n"),
    ...cellFiles("shop", "cli-v2", "hosts: [api.shop.test]\n"),
    "apps/shop/app.yaml": "hosts: [api.shop.test]\nserver: {command: node server.cjs}\n",
    status: "503",
  });
  project.write({ "apps/shop/server.cjs": server(join(project.dir, "status")) });
  const arms = async () => JSON.parse((await project.cli(["report", "jobs", "--format", "json"])).stdout).arms;

  const stopped = await project.cli([...RUN, "-n", "1", "-r", "2"]);
  expect(stopped.exitCode, stopped.stderr).toBe(3);
  expect(stopped.stderr).toContain("shop seems to be down: 6 trials in a row");
  expect(await arms()).toMatchObject(Array(2).fill({ errors: 3, scored: 0, did_not_start: 3 }));

  project.write({ status: "200" });
  const resumed = await project.cli([...RUN, "-n", "2"]);
  expect(resumed.exitCode, resumed.stderr).toBe(0);
  expect(resumed.stdout).toMatch(/did not start\n(.*\n)?\s*cli +4\/4 .* 3\n/);
  expect(await arms()).toMatchObject(Array(2).fill({ errors: 0, passed: 4, did_not_start: 3 }));
  expect(project.inHistory("retried").map(({ cause }) => cause)).toEqual(Array(6).fill("app outage"));
});
