import { describe, expect, test } from "vitest";
import { judge } from "../../src/report/gate/judge.ts";
import { gateLines } from "../../src/report/gate/lines.ts";
import { arm } from "./support.ts";

const [P10, F10] = ["PPPPPPPPPP ", "FFFFFFFFFF "];
const SOUND = P10.repeat(15);
const run = (...arms) => ({ trials: arms.flat() });
const result = (now, gate) => judge(now, gate).result;
const said = (now, gate) => gateLines({ gate: judge(now, gate) }).join("\n");
const against = (...arms) => ({ against: run(...arms) });
const neverRan = (name, tasks) =>
  arm(name, tasks).map(({ task, agent, model, connectors }) => ({ task, arm: name, agent, model, connectors }));

test("with no gate there is no judgement", () => {
  expect(judge(run(arm("mcp", "F")), { allowRemoved: true })).toBeNull();
});

test.each([
  ["no trials", [], { failUnder: 0 }],
  ["only a control", arm("none", "P"), { failUnder: 0 }],
  ["only errors", arm("mcp", "EE"), { failUnder: 0 }],
  ["no arm in common", arm("mcp", SOUND), against(arm("cli", SOUND))],
  ["no model in common", arm("mcp", SOUND), against(arm("mcp", SOUND, { model: "other" }))],
  ["no task in common", arm("mcp", "P -"), against(arm("mcp", "- P"))],
  ["one arm to compare", [...arm("mcp", SOUND), ...arm("none", "F")], { failIfWorse: true }],
])("a gate with %s cannot decide, whatever may be removed", (_, trials, gate) => {
  expect(said(run(trials), { ...gate, allowRemoved: true })).toMatch(/^Gate cannot decide: .*nothing to judge/);
});

describe("--fail-under", () => {
  test("every arm but a control must reach the rate, and the tasks under it are named", () => {
    const now = run(arm("cli", "PPPPPPPPPF"), arm("mcp", "PP PX"), arm("none", "F"));
    expect(said(now, { failUnder: 0.9 })).toBe(
      "Gate failed: mcp (opencode with model) passed 3/4 (75%), under 90%.\n  task-2: 1/2",
    );
    expect(result(now, { failUnder: 0.75 })).toBe("passed");
  });

  test.each([
    [0.7, "passed"],
    [0.71, "undecided"],
    [0.9, "undecided"],
    [0.91, "failed"],
  ])("at %d, seven passes, a failure, an error and a missing trial are %s", (failUnder, expected) => {
    expect(result({ ...run(arm("mcp", "PPPPPPPFE")), missing: neverRan("mcp", "P") }, { failUnder })).toBe(expected);
  });
});

describe("--against", () => {
  const before = against(arm("mcp", SOUND));

  test("one broken task fails it, and is named with its counts, apart from the noise", () => {
    expect(said(run(arm("mcp", `PPPPPPPPPF ${F10}${P10.repeat(13)}`)), before)).toMatchInlineSnapshot(`
      "Gate failed: mcp (opencode with model) does far worse than in the earlier run on 1 of 15 shared tasks, and 1 more fell by less. In all, 150/150 → 139/150.
        task-2: 10/10 → 0/10"
    `);
  });

  test("a broken task is not excused by others that got better", () => {
    const earlier = against(arm("mcp", P10 + F10.repeat(5)));
    expect(result(run(arm("mcp", F10 + P10.repeat(5))), earlier)).toBe("failed");
  });

  test("a broad drop fails it, and names every task that fell", () => {
    const { findings } = judge(run(arm("mcp", "PPPPPPPPFF ".repeat(12) + P10.repeat(3))), before);
    expect(findings).toMatchObject([
      { level: "failed", text: expect.stringContaining("does worse than in the earlier run on 12 of 15 shared tasks") },
    ]);
    expect(findings[0].tasks).toHaveLength(12);
  });

  test("noise and a rise pass, in silence", () => {
    const noisy = arm("mcp", `PPPPPPPPFF ${P10.repeat(14)}`);
    expect(judge(run(noisy), before)).toEqual({ result: "passed", findings: [] });
    expect(result(run(arm("mcp", SOUND)), against(arm("mcp", F10.repeat(15))))).toBe("passed");
  });

  test("new tasks and arms are listed, and never block it", () => {
    const now = run(arm("mcp", `${SOUND}${F10}EEE`), arm("new", "F E"));
    expect(result(now, before)).toBe("passed");
    expect(said(now, before)).toMatch(/new .* is not in the earlier run.*\n.*2 tasks .*: task-16 and task-17\./);
  });

  test("errors block it only if they could hide a drop, in either run", () => {
    const rest = P10.repeat(14);
    expect(result(run(arm("mcp", `PPPPPPPPPE ${rest}`)), before)).toBe("passed");
    expect(result(run(arm("mcp", `PPEEEEEEEE ${rest}`)), before)).toBe("undecided");
    const now = run(arm("mcp", F10 + rest));
    expect(result(now, against(arm("mcp", `FFEEEEEEEE ${rest}`)))).toBe("undecided");
    const cut = { ...run(arm("mcp", `FF ${rest}`)), cutShort: ["old"] };
    expect(result(now, { against: { ...cut, missing: neverRan("mcp", "PPPPPPPP") } })).toBe("undecided");
    expect(result(now, { against: { ...cut, missing: neverRan("mcp", "P") } })).toBe("passed");
    expect(result(now, { against: cut })).toBe("undecided");
  });

  test("a task with only errors is never passed, however small the gate", () => {
    expect(said(run(arm("mcp", "P E")), against(arm("mcp", "P P")))).toMatch(
      /cannot decide: .* no scored trial of task-2/,
    );
  });

  test("a broken task fails it even where the rest is undecided", () => {
    expect(result({ ...run(arm("mcp", `${F10}EEE`)), cutShort: ["now"] }, before)).toBe("failed");
  });

  test("--allow-removed accepts what was taken out, but not what was planned and never ran", () => {
    const gate = { ...against(arm("mcp", SOUND), arm("cli", SOUND)), allowRemoved: true };
    const now = run(arm("mcp", P10.repeat(14)));
    expect(result(now, gate)).toBe("passed");
    expect(said(now, gate)).toMatch(/cli .* is only in the earlier run.*task-15/s);
    expect(result({ ...now, missing: neverRan("mcp", "- ".repeat(14) + P10) }, gate)).toBe("undecided");
  });

  test("the arms share the risk of a false alarm", () => {
    const steady = ["a", "b", "c"].flatMap((name) => arm(name, "PPPP"));
    expect(result(run(arm("mcp", "FFFF")), against(arm("mcp", "PPPP")))).toBe("failed");
    expect(result(run(steady, arm("mcp", "FFFF")), against(steady, arm("mcp", "PPPP")))).toBe("passed");
  });

  test.each([
    [1, 1, 6, ", in the earlier run too."],
    [3, 3, 6, ", in the earlier run too."],
    [1, 10, 4, "."],
  ])("with %i attempts against %i it is too small, and %i are enough", (now, earlier, needed, end) => {
    const tasks = (attempts, count = 15) => `${"P".repeat(attempts)} `.repeat(count);
    const small = judge(run(arm("mcp", tasks(now))), against(arm("mcp", tasks(earlier))));
    expect(small).toMatchObject({
      result: "passed",
      findings: [{ text: expect.stringContaining(`(-k ${needed})${end}`) }],
    });
    // Tasks that pass about half the time are the worst company for a broken one.
    const other = Math.max(earlier, needed);
    const halves = (attempts) => `${"PF".repeat(attempts / 2)} `.repeat(14);
    const broken = run(arm("mcp", `${"F".repeat(needed)} ${halves(needed)}`));
    expect(result(broken, against(arm("mcp", tasks(other, 1) + halves(other))))).toBe("failed");
  });
});

describe("--fail-if-worse", () => {
  const gate = { failIfWorse: true };
  const arms = [
    arm("none", F10.repeat(15)),
    arm("old", SOUND),
    arm("next", F10 + P10.repeat(14)),
    arm("no-apps", "F", { task: "plain" }),
  ];
  const now = { ...run(...arms), arms: ["none", "old", "next", "no-apps"] };

  test("an arm with a broken task is worse than the baseline, and a better arm is not", () => {
    expect(said(now, gate)).toMatch(
      /^Gate failed: next .* than in the baseline old on 1 of 15 shared tasks\. .*\n {2}task-1: 10\/10 → 0\/10$/,
    );
    expect(result({ ...now, baseline: "next" }, gate)).toBe("passed");
  });

  test("a task that an arm skips is not missing, but one that it lacks is", () => {
    const partial = { ...run(arm("old", SOUND), arm("next", P10.repeat(14))), baseline: "old" };
    expect(result(partial, gate)).toBe("undecided");
    expect(result({ ...partial, skipped: [{ task: "task-15", arm: "next", reason: "" }] }, gate)).toBe("passed");
  });

  test("no other arm stands in for a baseline that has no trial", () => {
    expect(result({ ...run(arm("a", SOUND), arm("b", SOUND)), baseline: "old" }, gate)).toBe("undecided");
  });
});
