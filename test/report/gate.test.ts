import { expect, test } from "vitest";
import { checkGate, gateCaveats } from "../../src/report/gate.ts";
import { arm } from "./support.ts";

const ALL = "PPP ".repeat(12);
const HALF = "PPP FFF ".repeat(6);

test("every arm must reach the rate, errors and controls aside", () => {
  const trials = [...arm("cli", "PPPPPPPPPF EE"), ...arm("mcp", "PPPX"), ...arm("none", "F")];
  expect(checkGate(trials, { failUnder: 0.9 })).toEqual(["mcp (opencode with model) passed 3/4 (75%), under 90%."]);
  expect(checkGate(trials, { failUnder: 0.75 })).toEqual([]);
  expect(gateCaveats(trials, { failUnder: 0.75 })).toEqual([expect.stringContaining("2 errors")]);
});

test.each([
  ["no trials", [], { failUnder: 0 }],
  ["only a control", arm("none", "P"), { failUnder: 0 }],
  ["only errors", arm("mcp", "EE"), { failUnder: 0 }],
  ["no arm in common", arm("mcp", ALL), { against: arm("cli", ALL) }],
  ["no model in common", arm("mcp", ALL), { against: arm("mcp", ALL, { model: "other" }) }],
  ["no task in common", arm("mcp", "P -"), { against: arm("mcp", "- P") }],
])("a gate with %s fails, and says that it has nothing to judge", (_, trials, gate) => {
  expect(checkGate(trials, gate)).toEqual([expect.stringContaining("nothing to judge")]);
});

test("a significant drop fails; noise and a rise do not", () => {
  expect(checkGate(arm("mcp", HALF), { against: arm("mcp", ALL) })).toEqual([
    expect.stringMatching(/-50 .* 12 shared tasks/),
  ]);
  expect(checkGate(arm("mcp", ALL.replace("P", "F")), { against: arm("mcp", ALL) })).toEqual([]);
  expect(checkGate(arm("mcp", ALL), { against: arm("mcp", HALF) })).toEqual([]);
});

test("new, harder tasks are no drop", () => {
  expect(checkGate(arm("mcp", ALL + "FFF ".repeat(20)), { against: arm("mcp", ALL) })).toEqual([]);
});

test("the test for a drop is corrected for the number of arms", () => {
  const steady = ["a", "b", "c", "d", "e"].flatMap((name) => arm(name, ALL));
  expect(checkGate([...steady, ...arm("mcp", HALF)], { against: [...steady, ...arm("mcp", ALL)] })).toEqual([]);
});

test("a gate says what it could not have caught", () => {
  const caveats = gateCaveats([...arm("mcp", "F F"), ...arm("new", "P")], {
    against: [...arm("mcp", "P P"), ...arm("old", "P")],
  });
  expect(caveats.join("\n")).toMatch(
    /only 2 tasks.*too few.*\nnew .* not in the earlier run.*\nold .* only in the earlier/,
  );
});
