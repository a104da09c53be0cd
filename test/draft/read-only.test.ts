import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { END_AGENT_PHASE } from "../../src/generate/trial-files.ts";
import { launcherPath } from "../../src/guest/layout.ts";
import { openTrial, specOf } from "../gateway/support.ts";
import { cell, server, startTrial } from "../guest/support.ts";
import { serve } from "../support/server.ts";

const rpc = (method, params?) => ({ jsonrpc: "2.0", id: 1, method, params });
const call = (name, input = {}) => rpc("tools/call", { name, arguments: input });

const READS = [
  ["GET", "/orders/7"],
  ["HEAD", "/orders/7"],
  ["POST", "/mcp", rpc("initialize")],
  ["POST", "/mcp", rpc("resources/read", { uri: "order://7" })],
  ["POST", "/mcp", { jsonrpc: "2.0", id: 1, result: {} }],
  ["POST", "/mcp", call("get_order", { note: "x".repeat(300_000) })],
  ["POST", "/old/messages/?session_id=1", call("get_order")],
  ["DELETE", "/mcp"],
  ["POST", "/graphql", { query: "{ order(id: 7) { total } }", variables: {} }],
];
const WRITES = [
  ["POST", "/orders/7/refund"],
  ["POST", "/orders/7/refund", rpc("ping")],
  ["PUT", "/orders/7", {}],
  ["PATCH", "/mcp", rpc("ping")],
  ["DELETE", "/orders/7"],
  ["GET", "/orders/7?_method=DELETE"],
  ["GET", "/orders/7", undefined, { "X-HTTP-Method-Override": "DELETE" }],
  ["POST", "/mcp"],
  ["POST", "/mcp", call("refund")],
  ["POST", "/mcp", [call("get_order"), call("refund")]],
  ["POST", "/mcp", rpc("orders/refund")],
  ["POST", "/mcp", { ...rpc("ping"), Method: "tools/call" }],
  ["POST", "/mcp", call("get_order", { note: "x".repeat(2_000_000) })],
  ["POST", "/old/messages/?session_id=1", call("refund")],
  ["POST", "/graphql", { query: "query A { me } mutation B { refund }", operationName: "B" }],
  ["POST", "/graphql", { extensions: { persistedQuery: "refund" } }],
  ["GET", "/graphql?query=mutation%7Brefund%7D"],
];

test("the gateway passes an agent's reads whole and none of its writes, and lets scripts write", async () => {
  const app = await serve(async (request, response) => response.end(await text(request)));
  const servers = [
    { url: "https://mcp.acme.test/mcp", sse: false },
    { url: "https://mcp.acme.test/old/sse", sse: true },
  ];
  const spec = specOf({ routes: { "mcp.acme.test": app.url }, readOnly: { tools: ["get_order"], servers } });
  const { send, trial } = await openTrial(spec);
  const ask = async ([method, path, body, headers]) => {
    const response = await send(`https://mcp.acme.test${path}`, { method, headers }, JSON.stringify(body));
    return [response.statusCode, await response.text()];
  };

  expect(await ask(["DELETE", "/orders/7"])).toEqual([200, ""]);
  trial.enter("agent");
  for (const row of READS) expect(await ask(row), `${row}`).toEqual([200, JSON.stringify(row[2]) ?? ""]);
  for (const row of WRITES) expect(await ask(row), `${row}`).toEqual([403, expect.stringContaining("may only read")]);
  // What the agent left running stays under its limits.
  trial.enter("verifier");
  expect((await ask(["DELETE", "/orders/7"]))[0]).toBe(403);
  expect(app.seen).toHaveLength(1 + READS.length);
});

test("the tap refuses a tool that may write while the agent works, and the server never hears of it", async () => {
  const shop = server({ command: "node", args: ["/fixtures/server.cjs"] });
  const { sh, events } = await startTrial({ cells: [cell({ servers: [shop] })], readingTools: ["big"] });

  expect(await sh("mcp-call shop count")).toMatchObject({ code: 1, stderr: expect.stringContaining("may only read") });
  expect((await sh(`mcp-call shop big '{"bytes": 500000}' | wc -c`)).stdout).toBe("500001\n");
  const batch = JSON.stringify([call("big", { bytes: 1 }), call("crash")]);
  const piped = await sh(`printf '%s\\n' '${batch}' 'no JSON' | ${launcherPath(shop)}`);
  expect([piped.code, piped.stdout.match(/may only read/g).length]).toEqual([0, 2]);
  expect((await events()).find(({ tool }) => tool === "count")).toMatchObject({ failed: true });
  expect((await sh(`${END_AGENT_PHASE}; mcp-call shop count`)).stdout).toBe("1\n");
});
