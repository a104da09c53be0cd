import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { launcherPath } from "../../src/guest/layout.ts";
import { paramHeaders } from "../../src/guest/param-headers.ts";
import { cell, script, server, startTrial, TOKEN, until } from "./support.ts";

const fixture = {
  path: "/fixtures/talker.cjs",
  content: readFileSync(new URL("fixtures/talker.cjs", import.meta.url)),
};
const stdio = (name, ...args) => server({ name, command: "node", args: [fixture.path, ...args] });
const withServers = (...servers) => startTrial({ cells: [cell({ servers })] }, [fixture]);

test("every older revision is spoken over stdio, Streamable HTTP and SSE", async () => {
  const revisions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
  const servers = revisions.flatMap((revision) => [
    stdio(`stdio-${revision}`, revision),
    server({ name: `http-${revision}`, url: `http://localhost:8001/mcp/${revision}` }),
    server({ name: `sse-${revision}`, url: `http://localhost:8001/sse/${revision}`, transport: "sse" }),
  ]);
  const { sh } = await withServers(...servers);
  await sh(`node ${fixture.path} http >/tmp/up 2>&1 & ${until("[ -s /tmp/up ]")}`);
  for (const { name } of servers) {
    expect(await sh(`mcp-call ${name} revision`), name).toMatchObject({ code: 0, stdout: `${name.slice(-10)}\n` });
  }
});

test("resources and prompts are read and counted, and a server's instructions count as context", async () => {
  const { sh, events } = await withServers(stdio("shop", "no-tools"));
  expect(JSON.parse((await sh("mcp-call shop --probe")).stdout)).toEqual({
    tools: 0,
    schema_bytes: "Be brief.".length,
  });
  const { stdout } = await sh(`mcp-call shop --list resources; mcp-call shop --read shop://price
    mcp-call shop --list prompts; mcp-call shop --prompt greet '{"who": "all"}'; mcp-call shop --list`);
  expect(stdout).toBe("shop://price\n42\ngreet\nGreet all\n");
  const listing = { type: "tools", tools: 0, schema_bytes: "Be brief.".length };
  expect(await events()).toMatchObject([
    listing,
    listing,
    { type: "mcp", tool: "resources/read", failed: false },
    { type: "mcp", tool: "prompts/get", failed: false },
  ]);
});

test.each([
  ["exits", { code: 0 }],
  ["exits-late", { code: 0 }],
  ["ignores", { code: 0 }],
  ["chatters", { code: 0, stderr: "" }],
  ["complains", { code: 1, stderr: expect.stringMatching(/code 2.\nSHOP_KEY is not set\n.*"no key"/) }],
  ["ends-with-null", { code: 0, stdout: expect.stringContaining('"tools":1') }],
  ["ends-with-nothing", { code: 0, stdout: expect.stringContaining('"tools":1') }],
  ["lists-a-map", { code: 1, stderr: 'tools/list failed: its tools are not an array: {"a":{}}\n' }],
  ["lists-null", { code: 1, stderr: "tools/list failed: an entry has no name: null\n" }],
  ["answers-null", { code: 1, stderr: expect.stringMatching(/^tools.list failed: .*not valid.*"result":null/) }],
  ["loops", { code: 1, stderr: 'tools/list does not end: page 2 has the cursor "again".\n' }],
  ["pages", { code: 1, stderr: 'tools/list does not end: page 1000 has the cursor "1000".\n' }],
  ["refuses", { code: 1, stderr: "tools/list failed: the catalogue is being rebuilt (-32603)\n" }],
])("the probe of a server that %s", async (habit, expected) => {
  const { sh } = await withServers(stdio("shop", habit));
  expect(await sh("mcp-call shop --probe")).toMatchObject(expected);
});

test("a call ends however odd its answer is, and --json always has content", async () => {
  const { sh } = await withServers(stdio("shop", "2025-06-18"));
  const echo = (answer, flag = "") => sh(`mcp-call shop echo '${JSON.stringify(answer)}' ${flag}`);
  const content = [null, { type: "text", text: "42" }];
  expect(await echo({ result: { content, resources: [{ uri: "a" }] } })).toMatchObject({ code: 0, stdout: "42\n" });
  const { stdout } = await echo({ result: { structuredContent: { id: 7 } } }, "--json");
  expect(JSON.parse(stdout)).toEqual({ content: [], structuredContent: { id: 7 } });
  expect(await echo({ error: "sold out" })).toMatchObject({ code: 1, stderr: expect.stringContaining("sold out") });
  expect(await echo({ result: { content: "42" } })).toMatchObject({ code: 1, stderr: expect.stringMatching(/array/) });
});

test("a hand-written proxy that names no transport reaches a server of either", async () => {
  const proxy = (name) => script(`/usr/local/bin/${name}`, `exec mcp-remote http://localhost:8001/${name}/2024-11-05`);
  const names = ["mcp", "sse"];
  const servers = names.map((name) => server({ name, command: name }));
  const { sh } = await startTrial({ cells: [cell({ servers })] }, [fixture, ...names.map(proxy)]);
  await sh(`node ${fixture.path} http >/tmp/up 2>&1 & ${until("[ -s /tmp/up ]")}`);
  for (const name of names) {
    expect(await sh(`mcp-call ${name} revision`), name).toMatchObject({ code: 0, stdout: "2024-11-05\n" });
  }
});

test("progress, a server's request and a cancellation pass the wrapper, and the server sees one session", async () => {
  const remote = server({ url: "http://localhost:8001/mcp/2025-11-25" });
  const { sh } = await withServers(remote);
  await sh(`node ${fixture.path} http >/tmp/heard 2>&1 & ${until("[ -s /tmp/heard ]")}`);
  const send = (message) => `echo '${JSON.stringify({ jsonrpc: "2.0", ...message })}'`;
  const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "agent", version: "1" } };
  const steps = [
    send({ id: 1, method: "initialize", params: hello }),
    until("grep -q serverInfo /tmp/out"),
    send({ id: 2, method: "tools/call", params: { name: "ask", _meta: { progressToken: "p" } } }),
    until("grep -q sampling /tmp/out"),
    send({ id: "s", result: { text: "yes" } }),
    until("grep -q yes /tmp/heard"),
    send({ method: "notifications/cancelled", params: { requestId: 2 } }),
    until("grep -q cancelled /tmp/heard"),
  ];
  await sh(`{ ${steps.join("\n")}\n} | ${launcherPath(remote)} >/tmp/out`);
  const read = async (command) => (await sh(command)).stdout.trim().split("\n").map(JSON.parse);
  expect(await read("cat /tmp/out")).toMatchObject([
    { id: 1, result: { instructions: "Be brief." } },
    { method: "notifications/progress", params: { progressToken: "p" } },
    { id: "s", method: "sampling/createMessage" },
  ]);
  expect(await read("tail -n +2 /tmp/heard")).toMatchObject([
    { method: "initialize", params: hello },
    { method: "tools/call" },
    { id: "s", result: { text: "yes" } },
    { method: "notifications/cancelled", params: { requestId: 2 } },
  ]);
});

test("a call that is sent again with the input that the server asked for is one call", async () => {
  const { sh, events } = await withServers(stdio("shop", "2026-07-28"));
  const call = (id, more) => JSON.stringify({ id, method: "tools/call", params: { name: "confirm", ...more } });
  const again = call(2, { requestState: TOKEN, inputResponses: {} });
  await sh(
    `{ echo '${call(1)}'; ${until("[ -s /tmp/out ]")}; echo '${again}'; } | ${launcherPath({ name: "shop" })} >/tmp/out`,
  );
  expect(await events()).toMatchObject([{ tool: "confirm", failed: false }]);
});

test("any value of a marked argument makes a valid header that decodes to it", () => {
  const schema = { properties: { inner: { properties: { value: { "x-mcp-header": "Value" } } }, plain: {} } };
  const values = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("=?base64?YQ==?=", " a", "a\r\nb: c"),
    fc.integer(),
  );
  const property = fc.property(values, (value) => {
    const [[name, sent], ...others] = new Headers(paramHeaders(schema, { inner: { value }, plain: "x" }));
    const encoded = sent.match(/^=\?base64\?(.*)\?=$/)?.[1];
    const decoded = encoded === undefined ? sent : Buffer.from(encoded, "base64").toString();
    expect([name, decoded, others]).toEqual(["mcp-param-value", String(value), []]);
  });
  fc.assert(property, { seed: 1 });
});
