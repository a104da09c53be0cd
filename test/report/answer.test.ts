import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { summarize } from "../../src/report/summary.ts";
import { renderTable } from "../../src/report/table.ts";
import { arm, usage } from "./support.ts";

const of = (...arms) => summarize({ trials: arms.flat() });
const answer = (...arms) => of(...arms).answers[0];
const at = (dollars) => ({ usage: usage(dollars) });
const ALL = "PPP ".repeat(12);
const NONE = "FFF ".repeat(12);

test("the answer names the arm to pick, with its dollars, and compares it with the runner-up and not the baseline", () => {
  const found = answer(arm("a", "PFF ".repeat(12), at(0.5)), arm("b", ALL, at(0.2)), arm("c", ALL, at(0.1)));
  expect(found).toMatchObject({ baseline: "a", pick: "c", runner_up: "b" });
  expect(found.text).toMatchInlineSnapshot(
    `"Pick c: it passed 36 of 36 trials, at $0.100 a trial. The runner-up, b, passed 36 of 36 trials, at $0.200 a trial. Over 12 shared tasks, c and b show no clear difference in passing: 0 points [-22, +22]. c costs less than b: 0.50× in all and 0.50× for each pass. Compared with c, a passes less often and costs more."`,
  );
});

test("where tasks are too few to speak for others, it speaks for these", () => {
  const summary = of(arm("cli", "FFFFF PFFFF PPPPP", at(0.1)), arm("mcp", "PPPPP ".repeat(3), at(0.2)));
  expect(summary.comparisons[0]).toMatchObject({ verdict: "too few to tell", on_these_tasks: { verdict: "better" } });
  expect(summary.answers[0].text).toMatchInlineSnapshot(
    `"Pick mcp: it passed 15 of 15 trials, at $0.200 a trial. The runner-up, cli, passed 6 of 15 trials, at $0.100 a trial and $0.250 a pass. On these 3 tasks, mcp passes more often than cli (+60 points). That is too few to speak for other tasks: it takes about 15 tasks to show a gap of 50 points."`,
  );
  expect(renderMarkdown(summary)).toContain("| too few to tell | better |");
});

test("where nothing is clear, the pick is only for now", () => {
  expect(answer(arm("cli", "P F"), arm("mcp", "P P")).text).toMatchInlineSnapshot(
    `"Pick mcp for now: it passed 2 of 2 trials. The runner-up, cli, passed 1 of 2 trials. With 2 shared tasks, there are too few to tell whether mcp or cli passes more often: it takes about 15 tasks to show a gap of 50 points."`,
  );
});

test("arms that each win a task outright are not called better on these tasks", () => {
  const [P, F] = ["P".repeat(10), "F".repeat(10)];
  const summary = of(arm("cli", `${P} ${F} PPF`), arm("mcp", `${F} ${P} PPP`));
  expect(summary.comparisons[0].on_these_tasks.verdict).toBe("mixed");
  expect(summary.answers[0].text).toMatch(/^Pick mcp for now.*each is ahead on some/);
  // The one that wins more of them is no better for that, while its loss is too plain to be chance.
  const uneven = of(arm("cli", `PPPPP ${F} ${F}`), arm("mcp", `FFFFF ${P} ${P}`));
  expect(uneven.comparisons[0].on_these_tasks.verdict).toBe("mixed");
});

test("an arm is not cheaper for a typical task when its bill is twice as high", () => {
  const mcp = arm("mcp", "P ".repeat(30)).map((trial, task) => ({ ...trial, ...at(task < 28 ? 0.08 : 5) }));
  const summary = of(arm("cli", "P ".repeat(30), at(0.2)), mcp);
  expect(summary.comparisons[0]).toMatchObject({
    cost_ratio: { value: expect.closeTo(0.53, 2) },
    bill_ratio: { value: expect.closeTo(2.04, 6) },
    cost_verdict: "mixed",
  });
  expect(summary.answers[0].pick).toBe("cli");
  expect(summary.answers[0].text).toMatchInlineSnapshot(
    `"Pick cli for now: it passed 30 of 30 trials, at $0.200 a trial. The runner-up, mcp, passed 30 of 30 trials, at $0.408 a trial. Over 30 shared tasks, cli and mcp show no clear difference in passing: 0 points [-10, +10]. Cost points both ways: against mcp, cli spends 1.90× on a typical task, 0.49× in all and 0.49× for each pass."`,
  );
  expect(renderMarkdown(summary)).not.toMatch(/costs? (less|more)/);
});

test.each([
  ["nothing", NONE, null],
  ["a third as often", "PFF ".repeat(12), 1.5],
])("an arm that passes %s at half the price is not cheaper, from either side", (_, tasks, perPass) => {
  const trials = [...arm("cli", ALL, at(0.2)), ...arm("mcp", tasks, at(0.1))];
  expect(summarize({ trials }).comparisons[0].cost_per_pass_ratio).toEqual(perPass && expect.closeTo(perPass));
  for (const baseline of ["cli", "mcp"]) {
    const summary = summarize({ trials, baseline });
    expect([summary.answers[0].pick, summary.comparisons[0].cost_verdict]).toEqual(["cli", "mixed"]);
    const table = renderTable(summary, { width: 200, color: true });
    expect(table).not.toMatch(/costs? (less|more)/);
    expect(table).not.toContain("\x1b[32m0.50×");
  }
});

test("a saving outweighs a small gap that may be chance, but not a wide or a clear one", () => {
  const pick = (cheap, dear = ALL) => answer(arm("dear", dear, at(1)), arm("cheap", cheap, at(0.1))).pick;
  expect(pick(ALL.replace("P", "F"))).toBe("cheap");
  expect(pick("P P F F", "P P P P")).toBe("dear");
  const rest = "PPPPPPPPPP ".repeat(14);
  expect(pick(`FFFFFFFFFF ${rest}`, `PPPPPPPPPP ${rest}`)).toBe("dear");
});

test("an arm is not picked for skipping the hard tasks, or for the few trials that its errors left", () => {
  expect(answer(arm("all", "PPP PPP FFF FFF"), arm("easy", "PPP PPF")).pick).toBe("all");
  const found = answer(arm("a", "PPF PPP"), arm("b", "PFF PPP"), arm("flaky", "PEE EEP"));
  expect(found).toMatchObject({ pick: "a", text: expect.stringContaining("flaky is left out: most of its trials") });
});

test("no arm is picked where none passed, or there is only one", () => {
  expect(answer(arm("cli", NONE, at(1)), arm("mcp", NONE, at(0.1)))).toMatchObject({
    pick: null,
    text: expect.stringContaining("no connector passed"),
  });
  expect(answer(arm("cli", ALL, at(0.25)))).toMatchObject({
    pick: null,
    text: expect.stringContaining("$0.250 a trial"),
  });
});

test("a control that is made the baseline is compared, and still not picked", () => {
  const trials = [...arm("none", NONE, at(0.01)), ...arm("cli", ALL, at(1)), ...arm("mcp", ALL, at(2))];
  const [found] = summarize({ trials, baseline: "none" }).answers;
  expect(found).toMatchObject({ pick: "cli", runner_up: "mcp" });
  expect(found.text).toContain("cli passes more often than the control none");
});

test("the answer never doubts a gap that the table calls clear", () => {
  const [half, all] = ["F F F F F F F F P P P P P P", "P ".repeat(14)];
  const summary = of(arm("a", all), ...["b", "c", "d", "e", "f"].map((name) => arm(name, half)));
  expect(summary.comparisons[0].verdict).toBe("worse");
  expect(summary.answers[0].text).toContain("Over 14 shared tasks, a passes more often than b");
});
