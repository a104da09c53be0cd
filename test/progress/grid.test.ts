import fc from "fast-check";
import { expect, test } from "vitest";
import { renderGrid } from "../../src/progress/grid.ts";
import { createGridState, updateGridState } from "../../src/progress/grid-state.ts";

function boardOf(tasks, attempts, finished, running) {
  const arms = ["mcp", "cli"];
  const pending = Array.from({ length: tasks * attempts }, (_, n) =>
    arms.map((arm) => ({ task: `task-${n % tasks}`, arm, agent: "codex" })),
  ).flat();
  const state = createGridState({ arms, pending, reused: [], spent_usd: 0 }, 0);
  pending.slice(0, finished + running).forEach((label, index) => {
    updateGridState(state, { event: "phase", key: `${index}`, label, phase: "agent" }, 0);
    const trial = { ...label, outcome: index % 3 ? "passed" : "failed", error: null, usage: { cost_usd: 0.5 } };
    if (index < finished) updateGridState(state, { event: "trial", key: `${index}`, trial, retrying: false }, 0);
  });
  return state;
}

test("the grid shows outcomes, running trials with their phases, spend and time left", () => {
  expect(renderGrid(boardOf(2, 2, 4, 1), { columns: 80, rows: 24, color: false }, 20_000).split("\n")).toEqual([
    "        mcp  cli",
    "task-0  ✗▸   ✓·",
    "task-1  ✓·   ✗·",
    "▸ agent      20 s  task-0  mcp  codex",
    "4/8 trials, $2.00, ~20 s left",
  ]);
});

test("the grid fits any window, whatever the run's size", () => {
  const size = (max) => fc.integer({ min: 1, max });
  fc.assert(
    fc.property(size(200), size(20), size(64), size(120), size(50), (tasks, attempts, running, columns, rows) => {
      const lines = renderGrid(
        boardOf(tasks, attempts, tasks, running),
        { columns: columns + 9, rows: rows + 1, color: false },
        1,
      ).split("\n");
      expect(lines.length).toBeLessThanOrEqual(rows);
      expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(columns + 9);
    }),
    { seed: 3, numRuns: 100 },
  );
});
