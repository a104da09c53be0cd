import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { renderCsv } from "../../src/report/csv.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { summarize } from "../../src/report/summary.ts";
import { renderTable } from "../../src/report/table.ts";
import { tool, trial } from "./support.ts";

const FINDING = "mcp pays 11k tokens a turn for 41 tools, of which 6 were used.";
const uses = (...names) => [
  { app: "hub", tools: names.map((name) => tool(name)), tool_count: 41, schema_bytes: 119_600, skill_read: null },
];
const context = (turns) => ({
  turns,
  shares: [
    { part: "harness", tokens: 9000 * turns },
    { part: "connector", app: "hub", tokens: 11_200 * turns },
    { part: "results", app: "hub", tool: "a", tokens: 500 * turns, returned: 700 },
    { part: "results", tool: "Bash", tokens: 100 * turns, returned: 100 },
  ],
});
const mcp = [
  trial({ arm: "mcp", apps: uses("a", "b", "c", "d"), context: context(2) }),
  trial({ arm: "mcp", apps: uses("a", "e", "f", "resources/read"), context: context(6) }),
  trial({ arm: "mcp", outcome: "error", apps: uses("g"), context: { turns: 50, shares: [] } }),
];
const table = (trials) => renderTable(summarize({ trials }), { width: 100, color: false });

test("every format gives the context in tokens in place of bytes, and says what the tools cost", () => {
  const summary = summarize({ trials: mcp });
  expect(summary.arms[0].context).toMatchObject({
    per_turn: { harness: 9000, connector: 11_200, skills: 0, results: 600, rest: 0, total: 20_800 },
    connectors: [{ app: "hub", tools: 41, tools_used: 6, text: FINDING }],
    results: [
      { name: "a", calls: 2, tokens_returned: 1400, tokens_paid: 4000 },
      { name: "Bash", app: null },
    ],
  });
  for (const text of [table(mcp), renderMarkdown(summary)]) {
    expect(text).toContain(FINDING);
    expect(text).not.toMatch(/\d k?B/);
  }
  expect(table(mcp)).toMatch(/^mcp +9\.0k +11\.2k +600 +20\.8k$/m);
  expect(table(mcp)).toMatch(/^a +mcp +2 +700 +1\.4k +4\.0k$/m);
  expect(parse(renderCsv(summary), { columns: true })[0]).toMatchObject({
    context_connector: "22400",
    context_skills: "0",
  });
});

test("bytes remain for an arm whose requests were not seen, and a figure says how many trials it rests on", () => {
  const text = table([...mcp, trial({ arm: "mcp", apps: uses("a") }), trial({ arm: "old", apps: uses("a") })]);
  expect(text).toMatch(/^old .* 120 kB$/m);
  expect(text).toMatch(/^a +old +1 +100 B/m);
  expect(text).toContain("In mcp, this is known for 2 of 3 trials.");
});
