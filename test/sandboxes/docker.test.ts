import { join } from "node:path";
import { expect, test } from "vitest";
import { gatewayBypass } from "../../src/sandboxes/docker/compose-project.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const RUN = ["run", "-t", "tasks", "--connector", "cli", "-e", "docker"];

test("with no engine, --env docker is refused with the fix", async () => {
  const project = tempProject({ ...cellFiles("shop", "cli"), ...taskFiles("buy") });
  const run = await project.cli(RUN, { env: { DOCKER_HOST: `unix://${join(project.dir, "absent.sock")}` } });
  expect(run.exitCode).toBe(2);
  expect(run.stderr).toMatch(/Docker cannot be used: [\s\S]*Start Docker/);
});

test("a way around the gateway is found in main's networks, and not in a sidecar's", () => {
  const networks = { shared: { external: true }, lan: { driver: "macvlan" }, own: {} };
  const way = (main) => gatewayBypass({ services: { main, api: { networks: { shared: null } } }, networks });
  expect(way({ network_mode: "host" })).toBe("network_mode: host");
  expect(way({ networks: { own: null, shared: null } })).toContain('"shared"');
  expect(way({ networks: { lan: null } })).toContain('"lan"');
  expect([way({ networks: { own: null } }), way({ network_mode: "none" })]).toEqual([undefined, undefined]);
});
