// These need Docker's bridge networks, and download nothing once the other files have made the images.
import { hostname } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { docker } from "../../src/sandboxes/docker/engine.ts";
import { demo, tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";
import { expectOnly, outcomes, resources, withEngine } from "./support.ts";

const SIDECAR = `services:
  main: {depends_on: {web: {condition: service_healthy}}}
  web:
    image: node:22-bookworm
    container_name: site
    ports: ["8000:8000"]
    command: [sh, -c, 'mkdir /srv/www; cd /srv/www; echo "$$WORD" > word; touch /logs/agent/from-web; python3 -m http.server']
    environment: {WORD: "\${WORD}"}
    volumes: ["data:/data", /anonymous, "\${HOST_AGENT_LOGS_PATH}:\${ENV_AGENT_LOGS_PATH}"]
    healthcheck: {test: curl -fs localhost:8000, interval: 0.5s, retries: 120}
volumes: {data: {}}
`;
const withSidecar = (name, options) =>
  taskFiles(name, { apps: [], "environment/docker-compose.yaml": SIDECAR, ...options });

withEngine(() => {
  test("both examples pass, and the API's fails by its log when nothing is refunded", async () => {
    const project = tempProject({}, ["tasks/sidecar-*", "configs/sidecars.yaml"]);
    const run = await project.cli(["run", "configs/sidecars.yaml"]);
    expect(outcomes(project), run.stderr).toEqual({ "sidecar-api": "passed", "sidecar-mcp": "passed" });
    expect(project.glob("jobs/**/requests.jsonl").map(project.read).join()).toContain("/orders/103/refund");

    await project.cli(["run", "-t", "tasks/sidecar-api", "-a", "nop", "-o", "idle"]);
    const [record] = project.glob("idle/*/*/*/connector-evals.json");
    expect(JSON.parse(project.read(record)).outcome).toBe("failed");
  });

  test("a cell's server may be a sidecar, and its calls are counted", async () => {
    const project = tempProject(
      {
        ...cellFiles("shop", "mcp", "mcp_servers: [{name: shop, url: 'http://mcp-server:8000/mcp'}]\n"),
        "tasks/sidecar-mcp/solution/solve.sh": `#!/bin/bash\nmcp-call shop find_shelf '{"part": "GASKET-7"}' > answer.txt`,
      },
      ["tasks/sidecar-mcp"],
    );
    const run = await project.cli(["run", "-t", "tasks", "--app", "shop", "--connector", "mcp"]);
    expect(project.records(), run.stderr).toMatchObject([{ outcome: "passed", apps: [{ tools: [{ calls: 1 }] }] }]);
  });

  test("with apps, main reaches sidecars by name and has no other way out, in trials side by side", async () => {
    const solve = `set -ex
      [ "$(curl -fsS http://web:8000/word) $(curl -fsS http://site:8000/word)" = 'a$b a$b' ]
      [ -e /logs/agent/from-web ]
      [ "$(ls /sys/class/net | grep -c ^eth)" = 1 ]
      tracker search-issues --query invoice
      echo 42 > answer.txt`;
    const toml = `[environment]\nenv = { WORD = "a$b" }
[[verifier.collect]]\nservice = "web"\ncommand = "echo 'it'\\\\''s' > /srv/www/collected"
[[artifacts]]\nsource = "/srv/www"\nservice = "web"`;
    const project = tempProject(withSidecar("guarded", { apps: ["demo"], solve, toml }), demo());
    const running = project.cli(["run", "-t", "tasks", "--connector", "cli", "-k", "2", "-n", "2"]);
    const networks = () =>
      docker(["network", "ls", "--filter=name=connector-evals", "--format={{.Name}} {{.Internal}}"]);
    await expect.poll(networks, { timeout: 240_000, interval: 200 }).toMatch(/_default true/);
    const run = await running;
    const logs = project.glob("jobs/*/*/*/agent/oracle.txt").map(project.read);
    expect(project.records(), run.stderr + logs).toMatchObject([{ outcome: "passed" }, { outcome: "passed" }]);
    expect(project.glob("jobs/*/*/*/artifacts/srv/www/collected").map(project.read)).toEqual(["it's\n", "it's\n"]);
  });

  test("Ctrl-C, kill -9 and a sidecar that dies leave nothing, and nobody else's container is touched", async () => {
    const other = await docker(["create", "--label=connector-evals.owner=elsewhere/1/1", "node:22-bookworm", "true"]);
    const before = await resources();
    try {
      // No process has the id 0, so this stands for what a machine that lost its power left.
      const dead = `--label=connector-evals.owner=${encodeURIComponent(hostname())}/0/1`;
      await docker(["volume", "create", dead]);
      const project = tempProject(withSidecar("waits", { solve: "sleep 600" }));
      for (const signal of ["SIGINT", "SIGKILL"] as const) {
        const run = project.cli(["run", "-t", "tasks"]);
        onTestFinished(() => void run.kill());
        const mains = () => docker(["ps", "--quiet", "--filter=name=connector-evals-.*-main"]);
        await expect.poll(mains, { timeout: 240_000, interval: 500 }).not.toBe("");
        run.kill(signal);
        await run;
        if (signal === "SIGINT") expect(await resources()).toEqual(before);
        else await expectOnly(before);
      }

      const dying = SIDECAR.replace(/command: .*/, "command: [sh, -c, 'echo no database; exit 1']");
      project.write({ "tasks/waits/environment/docker-compose.yaml": dying });
      const run = await project.cli(["run", "-t", "tasks", "-r", "0", "-o", "dying"]);
      expect(run.exitCode).toBe(3);
      expect(project.glob("dying/*/*/*/connector-evals.json").map(project.read).join()).toContain("no database");
      expect(await resources()).toEqual(before);
    } finally {
      await docker(["rm", other]);
    }
  });

  test("a task whose image the daemon cannot run in goes to Harbor as it is", async () => {
    const dockerfile = "FROM node:22-bookworm\nRUN rm /usr/bin/mkfifo\nWORKDIR /app\n";
    const toml = '[solution]\nenv = { ANSWER = "42" }';
    const solve = "echo $ANSWER > answer.txt";
    const project = tempProject(taskFiles("odd", { apps: [], toml, solve, "environment/Dockerfile": dockerfile }));
    const run = await project.cli(["run", "-t", "tasks"]);
    expect(run.stderr).toContain("Harbor runs odd as it is");
    expect(outcomes(project), run.stderr).toEqual({ odd: "passed" });
  });
});
