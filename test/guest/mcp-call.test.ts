import { expect, test } from "vitest";
import { BEGIN_AGENT_PHASE, END_AGENT_PHASE } from "../../src/generate/trial-files.ts";
import { MCP_CONFIG_FILE } from "../../src/guest/layout.ts";
import { cell, server, startTrial, TOKEN } from "./support.ts";

const stdio = server({ command: "node", args: ["/fixtures/server.cjs"] });
const headers = { Authorization: "Bearer ${KEY}", "X-Region": "${REGION:-eu} ${REGION}" };
const remote = (path, transport) => server({ url: `http://\${HOST}:8000/${path}`, transport, headers });
const serverEnv = (KEY) => ({ shop: { KEY, REGION: "eu", HOST: "sandbox" } });
const COMMAND_LINES = "cat /proc/[0-9]*/cmdline | tr '\\0' ' '";

test("the server keeps its state from call to call, and starts again after a crash", async () => {
  const { sh, events } = await startTrial({ cells: [cell({ servers: [stdio] })] });
  expect((await sh("for _ in 1 2 3; do mcp-call shop count & done | sort")).stdout).toBe("1\n2\n3\n");
  expect(await sh("mcp-call shop refuse")).toMatchObject({ code: 1, stdout: "no such order\n" });
  expect(await sh("mcp-call shop crash")).toMatchObject({ code: 1, stderr: expect.stringMatching(/3.\nout of stock/) });
  expect((await sh("mcp-call shop count")).stdout).toBe("1\n");
  expect((await sh(`mcp-call shop big '{"bytes": 5000000}' | wc -c`)).stdout).toBe("5000001\n");
  expect((await sh("mcp-call shop --list")).stdout).toMatch(/^count\nbig\n[\s\S]*crash\n$/);
  const probed = JSON.parse((await sh("mcp-call shop --probe")).stdout);
  expect(probed.tools).toBe(8);
  expect((await events())[0]).toMatchObject({ type: "tools", ...probed });
});

test("--json prints the whole result, and still fails where the tool did", async () => {
  const { sh } = await startTrial({ cells: [cell({ servers: [stdio] })] });
  const { code, stdout } = await sh("mcp-call shop refuse '{}' --json");
  expect(JSON.parse(stdout)).toEqual({ content: [{ type: "text", text: "no such order" }], isError: true });
  expect(code).toBe(1);
});

test("a mistake in the arguments says what to write", async () => {
  const { sh } = await startTrial({ cells: [cell({ servers: [stdio] })] });
  expect(await sh("mcp-call shoop count")).toMatchObject({ code: 1, stderr: expect.stringContaining("one of: shop") });
  expect(await sh("mcp-call shop count {")).toMatchObject({ code: 1, stderr: expect.stringContaining("JSON object") });
  expect(await sh("mcp-call shop nope")).toMatchObject({ code: 1, stderr: expect.stringContaining("-32601") });
});

test.each([
  ["mcp", "streamable-http"],
  ["sse", "sse"],
])("mcp-remote reaches /%s with its token in no argument list and no output", async (path, transport) => {
  const cells = [cell({ servers: [remote(path, transport)] })];
  const { sh, serve } = await startTrial({ cells, serverEnv: serverEnv(TOKEN) });
  await serve();
  expect(await sh("mcp-call shop --probe")).toMatchObject({ code: 0, stderr: "" });
  expect((await sh(COMMAND_LINES)).stdout).not.toMatch(/mcp-remote|watchdog/);
  expect((await sh(`mcp-call shop header '{"name": "authorization"}'`)).stdout).toBe("Bearer [REDACTED]\n");
  expect((await sh(`mcp-call shop header '{"name": "x-region"}'`)).stdout).toBe("eu eu\n");
  const { stdout } = await sh(COMMAND_LINES);
  expect(stdout).toContain("Authorization:Bearer ${KEY}");
  expect(stdout.replace(`http ${TOKEN}`, "")).not.toContain(TOKEN);
});

test("a probe that fails quotes the end of the server's log", async () => {
  const { sh, serve } = await startTrial({
    cells: [cell({ servers: [remote("mcp")] })],
    serverEnv: serverEnv("wrong"),
  });
  expect(await sh("mcp-call shop --probe")).toMatchObject({ code: 1, stderr: expect.stringContaining("ECONNREFUSED") });
  await serve();
  expect(await sh("mcp-call shop --probe")).toMatchObject({ code: 1, stderr: expect.stringContaining("401") });
});

test("mcpc, connected before the agent starts, has the agent's calls recorded", async () => {
  const cells = [cell({ connector: "mcpc", commands: ["mcpc"], clientServers: [remote("mcp")] })];
  const { sh, serve, events } = await startTrial({ cells, serverEnv: serverEnv(TOKEN) });
  await serve();
  expect(await sh(`${END_AGENT_PHASE}; mcpc connect ${MCP_CONFIG_FILE}:shop @shop`)).toMatchObject({ code: 0 });
  expect((await sh("mcp-call shop --probe")).code).toBe(0);
  const { stdout, stderr } = await sh(`${BEGIN_AGENT_PHASE}; mcpc --json @shop tools-call refuse`);
  expect(stdout).toContain("no such order");
  expect((await events()).filter(({ type }) => type !== "tools")).toMatchObject([
    { type: "mcp", tool: "refuse", failed: true },
    { type: "cli", command: "mcpc", apps: ["shop"], bytes_out: Buffer.byteLength(stdout + stderr) },
  ]);
  expect((await sh(`mcpc connect ${MCP_CONFIG_FILE}:shop @again | cat`)).stdout).toContain("@again");
});
