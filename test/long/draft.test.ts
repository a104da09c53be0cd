import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { isExploring, listed, lookUp, ODD, propose, shopToDraft } from "../draft/support.ts";
import { cellFiles } from "../support/shop.ts";

const stringContaining = (text) => expect.stringContaining(text);
const keysIn = (suite) => Object.keys(parse(suite).tasks);

test("through a command, a model's words stay words, and a call that writes is dropped though it gives its answer", async () => {
  const order = (id) => ({ command: ["shop", "get_order", `{"id": ${id}}`] });
  const project = await shopToDraft(function* (request) {
    if (!isExploring(request)) return "Answer: unknown";
    yield { shell: "shop refund_order" };
    yield propose({
      chain: {
        ask: "Which carrier has the order with the odd note?",
        answer: "007",
        calls: [
          { command: ["shop", "search_orders", JSON.stringify({ note: ODD })], pick: ".ids[0]", as: "order" },
          { ...order("{{order}}"), pick: ".carrier" },
        ],
      },
      refund: {
        ask: "What is the receipt?",
        answer: "rcpt_51",
        calls: [{ command: ["shop", "refund_order"], pick: ".receipt" }],
      },
      failing: {
        ask: "How many returns are there?",
        answer: 0,
        calls: [{ command: ["shop", "list_returns"], text: true, pick: "length" }],
      },
      other: { ask: "Who am I?", answer: "root", calls: [{ command: ["whoami"], text: true, pick: "." }] },
    });
    return "Done.";
  });
  const { exitCode, stdout, stderr } = await project.draft("--connector", "cli");

  expect(exitCode, stdout + stderr).toBe(0);
  expect(listed(stdout, "Kept")).toEqual({ chain: "Proved in cli." });
  expect(listed(stdout, "Dropped")).toEqual({
    refund: stringContaining("may write"),
    failing: stringContaining("commands fails"),
    other: stringContaining("not the app's"),
  });
  expect(project.writes).toEqual([]);
});

test("after a kill and a spent budget, the same command goes on, and pays for nothing twice", async () => {
  const project = await shopToDraft(function* (request) {
    if (!isExploring(request)) return "Answer: unknown";
    yield propose({
      carrier: lookUp("Who carries order 7?", "Northline Freight", 7, ".carrier"),
      total: lookUp("What is the total of order 7?", 1834.2, 7, ".total"),
    });
    yield { shell: "sleep 100" };
  });
  const connect = '#!/bin/bash\nmcpc connect "$CONNECTOR_EVALS_MCP_CONFIG:shop" @shop\n';
  project.write(cellFiles("shop", "mcpc", "servers_from: mcp\n", { "setup.sh": connect }));
  const killed = project.draft();
  const saved = () => project.glob("jobs/drafts/*/explore-*/.incoming/**/{total,connector-evals}.json");
  const isWhole = (path) => saved().includes(path.replace("agent/drafts/total", "connector-evals"));
  await expect
    .poll(() => saved().some((path) => path.endsWith("total.json") && isWhole(path)), {
      timeout: 200_000,
      interval: 300,
    })
    .toBe(true);
  killed.kill("SIGKILL");
  await killed;
  const explored = project.requests.length;

  const short = await project.draft("--max-cost", "0.0001");
  expect(short.exitCode, short.stdout + short.stderr).toBe(3);
  expect(Object.keys(listed(short.stdout, "Undecided"))).toEqual(["carrier", "total"]);
  expect([project.requests.length, project.glob("tasks/*")]).toEqual([explored, []]);

  const rest = await project.draft("--max-cost", "50");
  expect(rest.exitCode, rest.stdout + rest.stderr).toBe(0);
  expect(keysIn(project.read("tasks/shop-draft.yaml"))).toEqual(["carrier", "total"]);
  expect(project.read("tasks/shop-draft.yaml").match(/# Proved in mcp, mcpc\. Not in cli\./g)).toHaveLength(2);
  expect(project.requests.slice(explored).map(isExploring)).toEqual([false, false]);
});

test("with seeded random replies, a draft keeps only true answers, accounts for each file and changes nothing", async () => {
  const truths = { ".total": [1834.2, 12], ".carrier": ["Northline Freight", "007"], ".city": ["Paris", "Lyon"] };
  const noise = fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.constant(ODD));
  const mostly = (usual, odd) => fc.oneof({ arbitrary: usual, weight: 6 }, odd);
  const proposal = fc
    .record({ pick: fc.constantFrom(...Object.keys(truths)), index: fc.nat(1), words: fc.lorem(), odd: noise })
    .chain(({ pick, index, words, odd }) =>
      fc.record({
        ask: mostly(fc.constant(`${words} ${odd}?`), fc.jsonValue()),
        answer: mostly(fc.constant(truths[pick][index]), fc.oneof(noise, fc.jsonValue())),
        calls: fc.tuple(
          fc.record({
            tool: mostly(fc.constant("get_order"), fc.constantFrom("refund_order", "count_visits", "--help")),
            input: mostly(fc.constant({ id: 7 + index, odd }), fc.jsonValue()),
            pick: mostly(fc.constant(pick), noise),
          }),
        ),
      }),
    );
  const files = fc.sample(mostly(proposal, fc.json()), { seed: 18, numRuns: 16 });
  const moves = fc.constantFrom(
    ...["refund_order", "get_order", "count_visits"].map((tool) => ({ mcp: "shop", tool, input: { id: 7 } })),
    ...["POST", "DELETE"].map((method) => ({ shell: `curl -sS -X ${method} https://mcp.shop.test/refund_order` })),
    { shell: "shop refund_order" },
  );
  const turns = [...fc.sample(moves, { seed: 18, numRuns: 8 }), propose({ ...files })];
  const project = await shopToDraft(
    function* (request) {
      if (isExploring(request)) for (const turn of turns) yield turn;
      return fc.sample(fc.lorem(), { seed: request.text.length, numRuns: 1 })[0];
    },
    { harness: "codex" },
  );
  const { exitCode, stdout, stderr } = await project.draft("--count", "5");

  expect(exitCode, stdout + stderr).toBe(0);
  const { tasks } = parse(project.read("tasks/shop-draft.yaml"));
  const accounted = [...Object.keys(tasks), ...Object.keys(listed(stdout, "Dropped"))];
  expect(accounted.sort()).toEqual(Object.keys(files).sort());
  for (const { expect: answer, solve } of Object.values(tasks))
    expect(answer).toBe(truths[solve.mcp.pick][solve.mcp.input.id - 7]);
  expect(project.writes).toEqual([]);
});

test("a throwaway server that marks no tool may be explored", async () => {
  const server = `require("node:http").createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await require("node:stream/consumers").json(request);
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } },
      "tools/list": { tools: [{ name: "get_order", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: '{"total": 1834.2}' }] },
    }[method];
    if (id === undefined) return response.writeHead(202).end();
    const answer = result ? { result } : { error: { code: -32601, message: "unknown" } };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }).listen(process.env.PORT, "127.0.0.1");`;
  const project = await shopToDraft(
    function* (request) {
      if (isExploring(request)) yield propose({ total: lookUp("What is the total of order 7?", 1834.2, 7, ".total") });
      return "Answer: 0";
    },
    {
      files: {
        "apps/shop/app.yaml": "hosts: [mcp.shop.test]\nserver: node server.cjs\n",
        "apps/shop/server.cjs": server,
      },
    },
  );
  const { routes, ...config } = JSON.parse(project.read("configs/shop.yaml"));
  project.write({ "configs/shop.yaml": JSON.stringify(config) });
  const { exitCode, stdout, stderr } = await project.draft();

  expect(exitCode, stdout + stderr).toBe(0);
  expect(stderr).toContain("The agent can also write.");
  expect(keysIn(project.read("tasks/shop-draft.yaml"))).toEqual(["total"]);
});
