import { stripVTControlCharacters } from "node:util";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import stringWidth from "fast-string-width";
import { expect, test } from "vitest";
import { renderCsv } from "../../src/report/csv.ts";
import { milliseconds } from "../../src/report/format.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { summarize } from "../../src/report/summary.ts";
import { renderTable } from "../../src/report/table.ts";
import { simulatedStudy } from "./simulated-study.ts";
import { arm, saying, trial } from "./support.ts";

const table = (trials, more = {}) => renderTable(summarize({ trials, ...more }), { width: 80, color: false });

test("the terminal gives the answer, then the tasks, and leaves out what has nothing to say", () => {
  const oracle = { agent: "oracle", model: null };
  const skipped = [{ task: "task-2", arm: "mcp", reason: "it needs a CLI." }];
  expect(table([...arm("cli", "P P", oracle), ...arm("mcp", "P", oracle)], { skipped })).toMatchInlineSnapshot(`
    "oracle
    These are reference solutions: they prove the connectors and the tasks, and
    compare nothing. 3 of 3 trials passed.

    Passed, by task
    task    cli      mcp
    task-1  1/1      1/1
    task-2  1/1  skipped

    Arms
    arm  passed  tasks
    cli     2/2      2
    mcp     1/1      1

    Not scored under every arm: task-2. Pass rates cover different tasks;
    comparisons use only shared ones.
    Skipped task-2 under mcp: it needs a CLI.
    "
  `);
});

test("of many tasks, the terminal shows those on which the arms differ", () => {
  const text = table([...arm("cli", `F ${"P ".repeat(19)}`), ...arm("mcp", "P ".repeat(20))]);
  expect(text.match(/^task-\d+/gm)).toEqual(["task-1"]);
  expect(text).toContain("The arms agree on 19 other tasks.");
});

test("no text makes a line too wide, or puts a control character in the terminal", () => {
  const pieces = fc.constantFrom(
    "\x1b[2J",
    "\x1b]0;title\x07",
    "\r",
    "\n",
    "\x9b",
    "\u202e",
    "漢字",
    "😀",
    " ",
    "long-name-",
    "x".repeat(50),
  );
  const check = (text) => {
    const output = table([...saying(text), ...saying(text, { arm: `${text}2` })]);
    expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    expect(Math.max(...output.split("\n").map((line) => stringWidth(line)))).toBeLessThanOrEqual(80);
  };
  fc.assert(fc.property(fc.string({ unit: pieces }), check), { seed: 1, numRuns: 60 });
});

test("twenty arms all show within 80 columns", () => {
  const text = table(Array.from({ length: 20 }, (_, index) => arm(`connector-${index}`, "P")).flat());
  expect(
    text
      .split("\n")
      .filter((line) => line.startsWith("task-1"))
      .join("")
      .match(/1\/1/g),
  ).toHaveLength(20);
  expect(text).not.toMatch(/.{81}/);
});

test("colour changes nothing but colour", () => {
  const summary = summarize({ trials: simulatedStudy(1) });
  const [coloured, plain] = [true, false].map((color) => renderTable(summary, { width: 80, color }));
  expect(coloured).not.toBe(plain);
  expect(stripVTControlCharacters(coloured)).toBe(plain);
});

test("text stays text in Markdown", () => {
  const markdown = renderMarkdown(summarize({ trials: saying("<b>x</b> | ![a](https://example.test) `c` _d_\n# e") }));
  expect(markdown).toContain("&lt;b&gt;x&lt;/b&gt; \\| !\\[a\\](https\\://example.test) \\`c\\` \\_d\\_ \\# e");
  expect(markdown).not.toMatch(/<b>|!\[|^# e/m);
});

test("CSV has a row for each trial, with formulas disarmed, numbers whole and unknowns empty", () => {
  const trials = [trial({ task: '=SUM(A1), "x"', outcome: "failed", reward: -1 })];
  expect(parse(renderCsv(summarize({ trials })), { columns: true })).toMatchObject([
    { task: `'=SUM(A1), "x"`, outcome: "failed", reward: "-1", cost_usd: "", error_cause: "" },
  ]);
});

test("a call's time is in milliseconds only under a second", () => {
  expect([36, 999.7, 4500].map(milliseconds)).toEqual(["36 ms", "1.0 s", "4.5 s"]);
});
