import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { execa } from "execa";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { createData } from "../../apps/demo/src/data.ts";
import { packagePath } from "../../src/base/package.ts";
import { tempDir } from "../support/project.ts";
import { freePort } from "../support/server.ts";

const TRACKER = { folder: "demo", prefix: "DEMO", command: "tracker" };
const WIKI = { folder: "demo-wiki", prefix: "WIKI", command: "wiki" };

/** Starts a copy of the app's build folder, far from any node_modules, and logs its CLI in. */
async function start({ folder, prefix, command } = TRACKER) {
  const dir = tempDir();
  cpSync(packagePath("apps", folder, "build"), dir, { recursive: true });
  const port = await freePort();

  const url = `http://127.0.0.1:${port}`;
  const logFile = join(dir, "log.jsonl");
  const env = {
    PORT: String(port),
    HOME: dir,
    [`${prefix}_TOKEN`]: "user",
    [`${prefix}_ADMIN_TOKEN`]: "admin",
    [`${prefix}_LOG`]: logFile,
    [`${command.toUpperCase()}_API_URL`]: url,
  };
  const server = execa(process.execPath, ["server.cjs"], { cwd: dir, env, reject: false });
  onTestFinished(() => void server.kill());
  await vi.waitFor(() => fetch(url), { timeout: 20_000 });

  const cli = (args, input = "") => execa(join(dir, `${command}.cjs`), args, { env, input, reject: false });
  const request = (path, token, options) =>
    fetch(url + path, { headers: { authorization: `Bearer ${token}` }, ...options });
  const admin = async (view) => (await request(`/admin/${view}`, "admin")).json();
  const connect = async (mode = "legacy", transport = {}) => {
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    const requestInit = { headers: { authorization: "Bearer user" } };
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit, ...transport }));
    onTestFinished(() => client.close());
    return client;
  };
  await cli(["login"], "user\n");
  return { url, logFile, cli, request, admin, connect };
}

test("each route takes only its own token", async () => {
  const { request, cli } = await start();
  const statuses = (path) => Promise.all(["wrong", "user", "admin"].map(async (t) => (await request(path, t)).status));
  expect(await statuses("/issues")).toEqual([401, 200, 401]);
  expect(await statuses("/mcp")).toEqual([401, 405, 401]);
  expect(await statuses("/admin/state")).toEqual([401, 401, 200]);
  await cli(["login"], "wrong");
  expect(await cli(["get-workspace"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("401") });
});

test("the MCP server speaks both eras, and in the newest wants an issue's key in a header too", async () => {
  const { connect, admin } = await start();
  const call = { name: "get_issue", arguments: { key: (await admin("state")).current.issues[0].key } };
  const withoutKey = (url, options) => {
    const headers = new Headers(options.headers);
    headers.delete("mcp-param-key");
    return fetch(url, { ...options, headers });
  };
  const newest = { pin: "2026-07-28" };
  for (const mode of ["legacy", newest]) {
    expect(await (await connect(mode)).callTool(call)).toMatchObject({ isError: false });
  }
  await expect((await connect(newest, { fetch: withoutKey })).callTool(call)).rejects.toThrow(/Mcp-Param-Key/i);
});

test("the MCP server's host does not serve the API, nor the other way round", async () => {
  const { url } = await start();
  const status = async (host, path) => {
    const [response] = await once(get(url + path, { headers: { host, authorization: "Bearer user" } }), "response");
    return response.resume().statusCode;
  };
  expect(await status("api.demo.test", "/issues")).toBe(200);
  expect(await status("mcp.demo.test", "/issues")).toBe(404);
  expect(await status("api.demo.test", "/mcp")).toBe(404);
});

test.each([TRACKER, WIKI])("every MCP tool of $folder is in its CLI's help and its skill", async (app) => {
  const { connect, cli } = await start(app);
  const { tools } = await (await connect()).listTools();
  const { stdout: help } = await cli(["--help"]);
  const skill = readFileSync(packagePath("apps", app.folder, "skill/skills", app.command, "SKILL.md"), "utf8");
  expect(tools.length).toBeGreaterThanOrEqual(app === TRACKER ? 8 : 3);
  for (const { name, inputSchema } of tools) {
    const command = name.replaceAll("_", "-");
    const row = skill.split("\n").find((line) => line.startsWith(`| \`${app.command} ${command}`));
    expect(help).toContain(command);
    expect(row.match(/(?<=--)\w+/g) ?? []).toEqual(Object.keys(inputSchema.properties));
  }
});

test("the CLI and the MCP server give the same pages, which hold each match once", async () => {
  const { connect, cli, admin } = await start();
  const client = await connect();
  const pages = [];
  for (let page = 1; page; page = pages.at(-1).next_page) {
    const { stdout } = await cli(["search-issues", "--status=open", "--label=regression", `--page=${page}`]);
    const input = { status: "open", label: "regression", page };
    expect((await client.callTool({ name: "search_issues", arguments: input })).content[0].text).toBe(stdout);
    pages.push(JSON.parse(stdout));
  }
  const { issues } = (await admin("state")).initial;
  const matches = issues.filter(({ status, labels }) => status === "open" && labels.includes("regression"));
  expect(pages).toHaveLength(2);
  expect(pages.flatMap((page) => page.issues.map(({ id }) => id))).toEqual(matches.map(({ id }) => id));
});

test("the log has one entry for each call that reached the app, failed ones included", async () => {
  const { connect, cli, admin, logFile } = await start();
  const client = await connect();
  await client.listTools();
  await cli(["--help"]);
  await cli(["get-issue"]);
  await cli(["get-workspace"]);
  const missing = await cli(["get-issue", "--key", "TRK/1"]);
  expect(missing).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Issue TRK/1 not found") });
  await client.callTool({ name: "list_components" });
  expect(await client.callTool({ name: "get_issue", arguments: {} })).toMatchObject({ isError: true });

  const log = await admin("log");
  expect(log).toMatchObject([
    { way: "api", name: "get_workspace", ok: true },
    { way: "api", name: "get_issue", ok: false },
    { way: "mcp", name: "list_components", ok: true },
    { way: "mcp", name: "get_issue", ok: false },
  ]);
  expect(readFileSync(logFile, "utf8").trim().split("\n").map(JSON.parse)).toEqual(log);
});

test("writes change the current data, and leave the initial data as it was", async () => {
  const { cli, admin } = await start();
  const before = await admin("state");
  const { key } = JSON.parse((await cli(["create-issue", "--title", "New", "--component", "search"])).stdout);
  await cli(["update-issue", "--key", key, "--status", "closed"]);
  await cli(["add-label", "--key", key, "--label", "docs"]);
  await cli(["add-comment", "--key", key, "--body", 'a "b" & é']);
  const after = await admin("state");
  expect(after.initial).toEqual(before.initial);
  const written = { title: "New", status: "closed", labels: ["docs"], comments: [{ body: 'a "b" & é' }] };
  expect(after.current.issues.at(-1)).toMatchObject(written);
  await cli(["delete-issue", "--key", key]);
  expect((await admin("state")).current.issues).toEqual(before.initial.issues);
});

test("bad input is refused and changes nothing", async () => {
  const { request, admin } = await start();
  const { initial } = await admin("state");
  const bodies = fc.oneof(
    fc.string().map((text) => `{${text}`.replaceAll("}", "")),
    fc.record({ title: fc.constant("Changed"), priority: fc.jsonValue() }).map(JSON.stringify),
    fc.record({ id: fc.string() }).map(JSON.stringify),
  );
  const refused = fc.asyncProperty(bodies, async (body) => {
    expect((await request(`/issues/${initial.issues[0].key}`, "user", { method: "PATCH", body })).status).toBe(400);
  });
  await fc.assert(refused, { seed: 1, numRuns: 50 });
  expect((await request("/issues?page=first", "user")).status).toBe(400);
  expect((await admin("state")).current).toEqual(initial);
});

test("every trial's data has new ids, and the traps that the tasks count on", () => {
  const ids = new Set();
  for (let trial = 0; trial < 100; trial++) {
    const { issues, components } = createData();
    const titled = (title) => issues.filter((issue) => issue.title === title);
    const at = (key) => issues.find((issue) => issue.key === key);
    const team = (issue) => components.find(({ name }) => name === issue.component).team_id;
    const [duplicate] = titled("Receipts arrive twice");
    expect(team(at(duplicate.duplicate_of))).not.toBe(team(duplicate));
    expect(titled("Ship the spring release")[0].blocked_by.filter(at)).toHaveLength(1);
    expect(new Set(titled("Webhook retries never stop").map(({ status }) => status)).size).toBe(2);
    ids.add(titled("Invoice totals are rounded down")[0].id);
  }
  expect(ids.size).toBe(100);
});
