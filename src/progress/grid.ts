import picocolors from "picocolors";
import { duration, shorten } from "../report/format.ts";
import { plainLine } from "../report/plain.ts";
import type { GridState, TrialCounts } from "./grid-state.ts";

export interface Window {
  columns: number;
  rows: number;
  color: boolean;
}

const SYMBOLS = { passed: "✓", failed: "✗", escaped: "↯", error: "!", running: "▸", waiting: "·" } satisfies Record<
  keyof TrialCounts,
  string
>;
const KINDS = Object.keys(SYMBOLS) as (keyof TrialCounts)[];
const MOST_SYMBOLS = 10;

/** A tasks × arms grid, the running trials and a status line, never larger than the window. */
export function renderGrid(state: GridState, { columns, rows, color }: Window, now: number): string {
  const room = Math.max(rows - 2, 0);
  const running = [...state.running.values()].map(
    ({ label, phase, since }) =>
      `${SYMBOLS.running} ${phase.padEnd(8)} ${duration((now - since) / 1000).padStart(6)}  ${label.task}  ${label.arm}  ${label.agent}`,
  );
  const shownRunning = fit(running, Math.max(Math.floor(room / 3), room - state.tasks.size - 1), "running");
  const lines = [...table(state, columns, room - shownRunning.length), ...shownRunning, status(state, now)];
  const paint = picocolors.createColors(color);
  const paints = {
    passed: paint.green,
    failed: paint.red,
    escaped: paint.magenta,
    error: paint.yellow,
    running: paint.cyan,
    waiting: paint.dim,
  };
  return lines
    .map((line) =>
      KINDS.reduce(
        (text, kind) => text.replaceAll(SYMBOLS[kind], paints[kind](SYMBOLS[kind])),
        shorten(plainLine(line), columns - 1).trimEnd(),
      ),
    )
    .join("\n");
}

function table({ arms, tasks }: GridState, columns: number, room: number): string[] {
  if (room < 3) return [];
  const all = [...tasks];
  // Where not all fit, the rows follow the work.
  const busy = all.findIndex(([, row]) => [...row.values()].some((counts) => counts.running > 0));
  const first = all.length < room ? 0 : Math.max(Math.min(busy, all.length - (room - 2)), 0);
  const visible = all.slice(first, all.length < room ? undefined : first + room - 2);
  const body = [["", ...arms], ...visible.map(([task, row]) => [task, ...arms.map((arm) => cell(row.get(arm)))])];
  const widths = ["", ...arms].map((_, column) => Math.max(...body.map((row) => row[column]?.length ?? 0)));
  const spare = columns - 1 - widths.slice(1).reduce((sum, width) => sum + width + 2, 0);
  widths[0] = Math.min(widths[0] ?? 0, Math.max(spare, 10));
  const lines = body.map((row) =>
    row.map((text, column) => shorten(text, widths[column] ?? 0).padEnd(widths[column] ?? 0)).join("  "),
  );
  return visible.length < all.length ? [...lines, `… and ${all.length - visible.length} more tasks`] : lines;
}

function cell(counts: TrialCounts | undefined): string {
  if (counts === undefined) return "";
  const kinds = KINDS.filter((kind) => counts[kind] > 0);
  const few = kinds.reduce((sum, kind) => sum + counts[kind], 0) <= MOST_SYMBOLS;
  return kinds
    .map((kind) => (few ? SYMBOLS[kind].repeat(counts[kind]) : `${counts[kind]}${SYMBOLS[kind]}`))
    .join(few ? "" : " ");
}

function status({ done, total, doneHere, startedAt, spent }: GridState, now: number): string {
  const left =
    doneHere > 0 && done < total && `~${duration((((now - startedAt) / doneHere) * (total - done)) / 1000)} left`;
  return [`${done}/${total} trials`, spent > 0 && `$${spent.toFixed(2)}`, left].filter(Boolean).join(", ");
}

function fit(lines: string[], room: number, what: string): string[] {
  if (lines.length <= room) return lines;
  return room < 1 ? [] : [...lines.slice(0, room - 1), `… ${lines.length - room + 1} more ${what}`];
}
