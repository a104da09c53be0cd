import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test, vi } from "vitest";
import { CLOUD, startCloud } from "../../stand-ins/cloud/index.ts";
import { checkMultiStep } from "../../support/multi-step.ts";
import { tempProject } from "../../support/project.ts";
import { listen } from "../../support/server.ts";
import { cellFiles, taskFiles } from "../../support/shop.ts";

const TOKEN = "shop_4f9c1d27e8b3a6051c7d";
const PATIENT = { timeout: 200_000, interval: 100 };

/** An app's remote service, whose answers repeat the token. */
async function startShop() {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
    const text = `42 for ${TOKEN}`;
    if (request.url !== "/mcp") return response.end(text);
    if (request.method !== "POST") return response.writeHead(405).end();
    const mcp = new McpServer({ name: "shop", version: "1" });
    mcp.registerTool("price", {}, () => ({ content: [{ type: "text", text }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  });
  return listen(server);
}

test("cells, scripts, the meter and the scrub work in a cloud, and the task's allowlist gains the app's hosts", async () => {
  const port = await startShop();
  const cloud = await startCloud({ ports: [port] });
  const project = tempProject({
    ".env": `SHOP_TOKEN=${TOKEN}\n`,
    "apps/shop/app.yaml": "hosts: [api.shop.test]\ncommands: [shop]\ninstall: {files: {shop: shop.sh}}\n",
    "apps/shop/shop.sh": '#!/bin/bash\ncurl -sf -H "Authorization: Bearer $SHOP_TOKEN" "$SHOP_URL"\n',
    ...cellFiles(
      "shop",
      "cli",
      `probe: shop price\nenvironment_env: {SHOP_TOKEN: "\${SHOP_TOKEN}", SHOP_URL: "http://127.0.0.1:${port}"}`,
    ),
    ...cellFiles(
      "shop",
      "mcp",
      `mcp_servers: [{name: shop, url: "http://127.0.0.1:${port}/mcp", transport: streamable-http, headers: {Authorization: "Bearer \${SHOP_TOKEN}"}}]`,
    ),
    ...taskFiles("buy", {
      toml: '[environment]\nnetwork_mode = "allowlist"\nallowed_hosts = ["docs.example.test"]\n[verifier.env]\nOPENAI_BASE_URL = "https://model.test/v1"',
      solve: `if [ "$CONNECTOR_EVALS_CONNECTOR" = mcp ]; then mcp-call shop price; else shop price; fi | tee answer.txt`,
      "tests/test.sh": "#!/bin/bash\nrewardkit /tests\n",
      "tests/check.py": 'import rewardkit as rk\n\nrk.file_contains("answer.txt", "42 for")\n',
      "cleanup.sh": `#!/bin/bash\ngrep -c shop_4f9c answer.txt || true\n`,
    }),
  });
  const config = "tasks: [tasks]\nconnectors: [mcp, cli]\n";
  const run = (more) => {
    project.write({ "configs/study.yaml": config + more });
    return project.cli(["run", "configs/study.yaml", "-e", CLOUD], { env: cloud.env });
  };

  const refused = await run("");
  expect(refused.exitCode).toBe(2);
  expect(refused.stderr).toMatch(/SHOP_TOKEN cannot be kept out of the sandbox.*expose_secrets: \[SHOP_TOKEN\]/);
  expect(cloud.created).toEqual([]);

  const done = await run("expose_secrets: true\n");
  expect(done.exitCode, done.stderr).toBe(0);
  const used = { outcome: "passed", evidence: "taps", apps: [{ tools: [{ calls: 1 }] }] };
  expect(project.records()).toMatchObject([used, used]);
  // A CLI gets the real token back, and the MCP wrapper filters it.
  expect(project.glob("jobs/**/task-cleanup.log").map(project.read)).toEqual(["1\n", "0\n"]);
  const written = [...project.glob("{jobs,tasks}/**").map(project.read), done.stdout, done.stderr];
  const uploaded = cloud.created.flatMap(({ files }) => files.map(({ content }) => String(content)));
  expect([...written, ...uploaded].join("\n")).not.toMatch(new RegExp(`${TOKEN}|${cloud.env.STAND_IN_API_KEY}`));
  const allowed_hosts = ["127.0.0.1", "api.shop.test", "docs.example.test", "model.test"];
  for (const { policy } of cloud.created) expect(policy.allowed_hosts.toSorted()).toEqual(allowed_hosts);
  expect([cloud.created.length, cloud.running.size]).toEqual([2, 0]);
});

test("a task's steps share one setup and one teardown", async () => {
  const cloud = await startCloud();
  await checkMultiStep(CLOUD, { env: cloud.env });
  expect([cloud.created.length, cloud.running.size]).toEqual([3, 0]);
});

test("a sandbox is stopped after a timeout and a failed probe, which on Daytona names its allowlist", async () => {
  const cloud = await startCloud();
  const project = tempProject({
    "my_daytona.py": "from stand_in_cloud import Cloud\n",
    "configs/study.yaml": "tasks: [tasks]\nconnectors: [cli, cli-dead]\nenvironment_type: my_daytona:Cloud\n",
    ...cellFiles("shop", "cli"),
    ...cellFiles("shop", "cli-dead", "probe: curl -sS --max-time 1 http://127.0.0.1:9"),
    ...taskFiles("slow", { toml: "[agent]\ntimeout_sec = 1", solve: "sleep 600" }),
  });
  const run = await project.cli(["run", "configs/study.yaml"], { env: cloud.env });
  expect(run.exitCode, run.stderr).toBe(3);
  expect(project.records()).toMatchObject([
    { outcome: "failed", limit: "time" },
    { error: { cause: "probe", message: expect.stringContaining("Daytona's allowlist") } },
  ]);
  expect([cloud.created.length, cloud.running.size]).toEqual([2, 0]);
});

test.each(["SIGINT", "SIGKILL"])("a sandbox is stopped after %s", async (signal) => {
  const cloud = await startCloud();
  const project = tempProject({
    ...cellFiles("shop", "cli", "", { "teardown.sh": "#!/bin/bash\necho logged out" }),
    ...taskFiles("slow", { solve: "sleep 600" }),
  });
  const run = project.cli(["run", "-t", "tasks", "--connector", "cli", "-e", CLOUD], { env: cloud.env });
  await vi.waitFor(() => expect(cloud.commands.at(-1)).toMatch(/\(.*solve\.sh.*\) >/), PATIENT);
  run.kill(signal);
  await run;
  if (signal === "SIGKILL") await vi.waitFor(() => expect(cloud.running.size).toBe(0), PATIENT);
  else expect(project.glob("jobs/**/shop-cli-teardown.log").map(project.read)).toEqual(["logged out\n"]);
  expect([cloud.created.length, cloud.running.size]).toEqual([1, 0]);
});

test("a plain task runs as it was written, and keeps its result when its sandbox cannot be stopped", async () => {
  const cloud = await startCloud({ failing: ["delete"] });
  const project = tempProject(taskFiles("plain", { apps: [], "environment/Dockerfile": "FROM debian\n" }));
  const run = await project.cli(["run", "-t", "tasks", "-e", CLOUD], { env: cloud.env });
  expect(run.stderr).toContain(`The sandbox ${cloud.created[0].id} may still be running: 503`);
  expect(project.records()).toMatchObject([{ outcome: "passed" }]);
  expect(cloud.created[0].files).toMatchObject([{ path: "Dockerfile", content: "FROM debian\n" }]);
  expect(cloud.commands.join()).not.toContain("/opt/connector-evals");
});
