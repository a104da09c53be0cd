import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { docker } from "../../src/sandboxes/docker/engine.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";
import { outcomes, withEngine } from "./support.ts";

const RUN = ["run", "-t", "tasks", "-e", "docker"];

// The project's Dockerfile and the task's are the same, so that the engine copies the toolbox once for both.
const DOCKERFILE = `FROM node:22-bookworm
RUN printf '#!/bin/sh\\nexec node /srv/server.cjs\\n' > /usr/local/bin/shop-proxy && chmod +x /usr/local/bin/shop-proxy
COPY server.cjs /srv/
WORKDIR /app
`;
const SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } },
    "tools/list": { tools: [{ name: "price", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "42" }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
`;

withEngine(() => {
  test.for(["images/base", "tasks/own/environment"])(
    "%s/Dockerfile is used, with the cells' tools on top",
    async (dir) => {
      const project = tempProject({
        ...cellFiles("shop", "mcp", "mcp_servers: [{name: shop, command: /usr/local/bin/shop-proxy}]\n"),
        ...taskFiles("own", { solve: "mcp-call shop price > answer.txt" }),
        [`${dir}/Dockerfile`]: DOCKERFILE,
        [`${dir}/server.cjs`]: SERVER,
      });
      const run = await project.cli([...RUN, "--connector", "mcp"]);
      expect(project.records(), run.stderr).toMatchObject([{ outcome: "passed", apps: [{ tools: [{ calls: 1 }] }] }]);
    },
  );

  test("a plain task keeps its image's user, PATH, entrypoint and variables, and a prebuilt one gets its files", async () => {
    const project = tempProject({
      ...taskFiles("built", {
        apps: [],
        toml: '[environment]\nenv = { WORD = "a$b" }\nnetwork_mode = "no-network"',
        solve:
          "[ \"$(id -un) $(cat /tmp/started)\" = 'nobody a$b' ] && [[ $PATH != *connector* ]] && echo 42 > answer.txt",
        "environment/Dockerfile": `FROM node:22-bookworm\nRUN mkdir -m 777 /app\nWORKDIR /app\nUSER nobody
ENTRYPOINT ["sh", "-c", "echo $WORD > /tmp/started; exec \\"$@\\"", "sh"]\n`,
      }),
      ...taskFiles("pulled", {
        apps: [],
        toml: '[environment]\ndocker_image = "node:22-bookworm"\nworkdir = "/app"\nnetwork_mode = "no-network"',
        solve: "ls /sys/class/net | grep ^eth || cp given.txt answer.txt",
        "environment/given.txt": "42",
      }),
    });
    const run = await project.cli(RUN);
    expect(outcomes(project), run.stderr).toEqual({ built: "passed", pulled: "passed" });
  });

  test("two runs that start together make a new layer once, and a third makes nothing", async () => {
    const images = async () =>
      (await docker(["images", "--format={{.Repository}}:{{.Tag}}", "connector-evals"])).split("\n");
    const files = {
      "apps/shop/app.yaml": "commands: [shop]\ninstall: {files: {shop: shop.sh}}\n",
      "apps/shop/shop.sh": `#!/bin/sh\n# ${randomUUID()}\necho 42\n`,
      ...cellFiles("shop", "cli"),
      ...taskFiles("buy", { solve: "shop > answer.txt" }),
    };
    const run = (project = tempProject(files)) => project.cli([...RUN, "--connector", "cli"]);
    const before = await images();
    onTestFinished(async () => {
      const made = (await images()).filter((name) => !before.includes(name) && !name.includes(":base-"));
      await docker(["rmi", ...made]);
    });
    const runs = await Promise.all([run(), run()]);
    expect(runs.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
    expect(runs.flatMap(({ stderr }) => stderr.match(/Making the layer app-shop/g) ?? [])).toHaveLength(1);
    expect((await run()).stderr).not.toContain("Making");
  });

  test("a failed build names the task and shows Docker's reason, before any trial", async () => {
    const dockerfile = "FROM node:22-bookworm\nRUN echo no such package >&2; exit 9\n";
    const project = tempProject(taskFiles("broken", { apps: [], "environment/Dockerfile": dockerfile }));
    const run = await project.cli(RUN);
    expect(run.exitCode).toBe(2);
    expect(run.stderr).toMatch(/could not make the image of tasks\/broken\/environment:[\s\S]*no such package/);
    expect(project.records()).toEqual([]);
  });
});
