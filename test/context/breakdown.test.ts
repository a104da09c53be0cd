import fc from "fast-check";
import { expect, test } from "vitest";
import { sum } from "../../src/base/collections.ts";
import { createBreakdown } from "../../src/context/breakdown.ts";
import { createOwners } from "../../src/context/owners.ts";
import { readRequest } from "../../src/context/request.ts";
import { toolTotals } from "../../src/guest/messages.ts";
import { app } from "../support/meter.ts";
import { BODIES, body, offer, SKILL } from "./support.ts";

const words = (count) => "word ".repeat(count);
const tokensOf = (shares, name) => sum(shares.filter(({ part }) => part === name).map(({ tokens }) => tokens));

function meter(api) {
  const apps = [app("mcp", { name: "shop", servers: ["my-shop"] }), app("cli")];
  const breakdown = createBreakdown(createOwners([offer({ skills: [SKILL] })], apps, undefined));
  return (request, total) => breakdown(readRequest(api, request), total);
}

test.each(Object.keys(BODIES))("in %s, each part gets its share of the provider's total", (api) => {
  const measure = meter(api);
  const request = body(api, {
    system: `${words(3000)}\nPrices are in euros.\n- pricing: ${words(500)}\n`,
    task: words(500),
    tools: [
      ["bash", words(1000)],
      ["mcp__my-shop__get-order_v2", words(2000)],
    ],
    steps: [
      ["skill", { name: "pricing" }, words(500)],
      ["mcp__my-shop__get-order_v2", {}, words(1500)],
      ["bash", { command: "hub issue list | head" }, words(700)],
      ["bash", { command: "ls" }, words(300)],
    ],
  });
  const shares = measure(request, 20_000);
  const near = (tokens) => expect.closeTo(tokens, -2.5);
  const result = (tokens) => ({ part: "results", tokens: near(tokens), returned: near(tokens) });
  expect(shares).toHaveLength(7);
  expect(shares).toEqual(
    expect.arrayContaining([
      { part: "harness", tokens: near(8000) },
      { part: "connector", app: "shop", tokens: near(4000) },
      { part: "skills", app: "shop", tokens: near(2000) },
      { ...result(3000), app: "shop", tool: "get-order.v2" },
      { ...result(1400), app: "hub", tool: "hub issue list" },
      { ...result(600), tool: "bash" },
      { part: "rest", tokens: near(1100) },
    ]),
  );
  // The next turn pays for the results again, though they are not returned again.
  const again = measure(request, 20_000);
  expect([tokensOf(again, "results"), sum(again.map(({ returned }) => returned ?? 0))]).toEqual([
    tokensOf(shares, "results"),
    0,
  ]);
});

test("a deferred schema counts only once it is loaded", () => {
  const name = "mcp__my-shop__get_price";
  const deferring = (api, more) => {
    const request = body(api, { tools: [["search"], [name, words(1000)]], ...more });
    request.tools[1].defer_loading = true;
    return request;
  };
  const schemas = (api, request) => tokensOf(meter(api)(request), "connector");
  const found = { steps: [["search", {}, [{ type: "tool_reference", tool_name: name }]]] };
  const searched = deferring("responses");
  searched.input.push({ type: "tool_search_output", tools: [searched.tools[1]] });
  expect([schemas("anthropic", deferring("anthropic")), schemas("responses", deferring("responses"))]).toEqual([0, 0]);
  for (const tokens of [schemas("anthropic", deferring("anthropic", found)), schemas("responses", searched)]) {
    expect(tokens).toBeCloseTo(1000, -2);
  }
});

test("an image costs what the provider's count grew by, whatever its bytes", () => {
  const measure = meter("anthropic");
  const tools = [["mcp__my-shop__get_price", words(1000)]];
  const before = measure(body("anthropic", { tools }), 1500);
  const image = [{ type: "image", source: { type: "base64", data: "QUJD".repeat(500_000) } }];
  const after = measure(body("anthropic", { tools, steps: [[tools[0][0], {}, image]] }), 5500);
  expect(tokensOf(after, "connector")).toBeCloseTo(tokensOf(before, "connector"), -1);
  expect(tokensOf(after, "results")).toBeCloseTo(4000, -2);
});

test("the shares of any JSON add up to the total", () => {
  const keys = fc.constantFrom(
    ..."messages input contents tools system content parts text role type name function tool_calls output functionResponse response".split(
      " ",
    ),
  );
  const leaf = fc.oneof(
    fc.jsonValue({ maxDepth: 0 }),
    fc.constantFrom("user", "tool", "tool_result", "namespace", "x_output"),
  );
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(keys, tie("value"), { maxKeys: 8 }),
    value: fc.oneof({ maxDepth: 4 }, leaf, tie("object"), fc.array(tie("object"), { maxLength: 3 })),
  }));
  const property = fc.property(fc.constantFrom(...Object.keys(BODIES)), object, fc.nat(1e6), (api, request, total) => {
    const tokens = meter(api)(request, total).map((share) => share.tokens);
    expect([sum(tokens), tokens.every(Number.isInteger)]).toEqual([total, true]);
  });
  fc.assert(property, { seed: 17, numRuns: 300 });
});

test("where no request is seen, the size of a schema leaves out its icons", () => {
  const tool = { name: "get", description: "Gets.", inputSchema: { type: "object" } };
  const { schema_bytes } = toolTotals([{ ...tool, icons: [{ src: "A".repeat(2000) }], _meta: { a: 1 } }], undefined);
  expect(schema_bytes).toBe(JSON.stringify(tool).length);
});
