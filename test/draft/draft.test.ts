import { expect, test } from "vitest";
import { isExploring, listed, lookUp, ODD, propose, shopToDraft } from "./support.ts";

const stringContaining = (text) => expect.stringContaining(text);
const CALL = '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "refund_order"}}';

const PROPOSALS = {
  total: lookUp("What is the total of order 7?", 1834.2, 7, ".total"),
  "Odd Carrier": {
    ask: `Which carrier has the order with the note ${ODD}?`,
    answer: "007",
    calls: [
      { tool: "search_orders", input: { note: ODD }, pick: ".ids[0]", as: "order" },
      { tool: "get_order", input: { id: "{{order}}" }, pick: ".carrier" },
    ],
  },
  unstable: { ask: "How many visits were there?", answer: 90_001, calls: [{ tool: "count_visits", pick: ".visits" }] },
  guessable: lookUp("Order 7 goes to the capital of France. To which city?", "Paris", 7, ".city"),
  writing: {
    ask: "Refund order 7. What is the receipt?",
    answer: "rcpt_51",
    calls: [{ tool: "refund_order", pick: ".receipt" }],
  },
  wrong: lookUp("What is the total of order 8?", 13, 8, ".total"),
  paid: lookUp("Is order 7 paid?", true, 7, ".paid"),
  given: lookUp("Does order 8 go to Lyon or Nice?", "lyon", 8, ".city"),
  constant: lookUp("Who packed order 7?", "Robin", 7, '"Robin"'),
  tool: lookUp("Which carrier does get_order give for order 7?", "Northline Freight", 7, ".carrier"),
  twice: lookUp("What is the total of  order 7?", 1834.2, 7, ".total"),
  broken: '{"ask": ',
};

test("of a model's proposals only the good ones are kept, and nothing that it does changes the app", async () => {
  const refusals = [];
  const project = await shopToDraft(
    function* (request) {
      if (!isExploring(request)) return "I cannot look that up.\n\nAnswer: Paris";
      refusals[0] = yield { mcp: "shop", tool: "refund_order", input: { id: 7 } };
      refusals[1] = yield { shell: `curl -sS https://mcp.shop.test/mcp -d '${CALL}'` };
      yield propose(PROPOSALS);
      return "Done.";
    },
    { files: { "tasks/shop-draft.yaml": "apps: [shop]\ntasks:\n  mine: {ask: Who founded the shop?, expect: Kim}\n" } },
  );
  const mine = project.read("tasks/shop-draft.yaml");
  const { exitCode, stdout, stderr } = await project.draft();

  expect(exitCode, stdout + stderr).toBe(0);
  expect(listed(stdout, "Kept")).toEqual({ "odd-carrier": "Proved in mcp.", total: "Proved in mcp." });
  expect(listed(stdout, "Dropped")).toEqual({
    unstable: stringContaining("unstable"),
    guessable: stringContaining("can be guessed"),
    writing: stringContaining("may write"),
    wrong: expect.stringMatching(/do not give its answer.*12/),
    paid: stringContaining("a yes or a no"),
    given: stringContaining("in the question"),
    constant: stringContaining("written into its calls"),
    tool: stringContaining("names a connector"),
    twice: stringContaining("has this question already"),
    broken: stringContaining("not JSON"),
  });
  expect(refusals).toEqual([stringContaining("may only read"), stringContaining("may only read")]);
  expect(project.writes).toEqual([]);
  expect(project.requests[0].text).toContain("Who founded the shop?");
  const guesses = project.requests.filter((request) => !isExploring(request));
  expect(guesses.filter(({ text }) => text.includes("mcp__shop"))).toEqual([]);
  expect(guesses.filter(({ text }) => text.includes(JSON.stringify(ODD).slice(1, -1)))).toHaveLength(1);
  expect(project.read("tasks/shop-draft.yaml")).toBe(mine);
  expect(project.read("tasks/shop-draft-2.yaml")).toContain(`
  # Proved in mcp. Not in cli.
  total:
    ask: What is the total of order 7?
    expect: 1834.2
    solve:
      mcp: {tool: get_order, input: {id: 7}, pick: .total}
`);
});

test("a draft that cannot be safe, or cannot be written, is refused before a model is paid", async () => {
  const files = { "apps/shop/app.yaml": "hosts: [api.shop.test]\ncommands: [shop]\nprobe: shop refund_order\n" };
  const project = await shopToDraft(function* () {}, { marked: false, files });
  for (const [flags, message] of [
    [[], "marks no tool with readOnlyHint"],
    [["--connector", "cli"], "its probe reads by POST"],
    [["-e", "daytona"], "no gateway"],
    [["--connector", "mpc"], 'no connector "mpc"'],
    [["--out", "configs/shop.yaml"], "is there already"],
    [["-a", "oracle"], "one agent with a model"],
  ]) {
    const { exitCode, stderr } = await project.draft(...flags);
    expect([exitCode, stderr]).toEqual([2, stringContaining(message)]);
  }
  expect([project.requests, project.writes, project.glob("tasks/**")]).toEqual([[], [], []]);
});
