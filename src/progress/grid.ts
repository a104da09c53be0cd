import picocolors from "picocolors";
import { sum } from "../base/collections.ts";
import { duration, shorten } from "../report/format.ts";
import { plainLine } from "../report/plain.ts";
import type { GridState, TrialCounts } from "./grid-state.ts";

export interface Window {
  columns: number;
  rows: number;
  color: boolean;
}

const LOOKS = {
  passed: { symbol: "✓", color: "green" },
  failed: { symbol: "✗", color: "red" },
  escaped: { symbol: "↯", color: "magenta" },
  error: { symbol: "!", color: "yellow" },
  running: { symbol: "▸", color: "cyan" },
  waiting: { symbol: "·", color: "dim" },
} as const satisfies Record<keyof TrialCounts, object>;
const KINDS = Object.keys(LOOKS) as (keyof TrialCounts)[];
const MOST_SYMBOLS = 10;

/** A tasks × arms grid, the running trials and a status line, never larger than the window. */
export function renderGrid(state: GridState, { columns, rows, color }: Window, now: number): string {
  const room = Math.max(rows - 2, 0);
  const running = [...state.running.values()].map(
    ({ label, phase, since }) =>
      `${LOOKS.running.symbol} ${phase.padEnd(8)} ${duration((now - since) / 1000).padStart(6)}  ${label.task}  ${label.arm}  ${label.agent}`,
  );
  const shownRunning = fitRunning(running, Math.max(Math.floor(room / 3), room - state.tasks.size - 1));
  const lines = [...table(state, columns, room - shownRunning.length), ...shownRunning, status(state, now)];
  const paint = picocolors.createColors(color);
  const plain = lines.map((line) => shorten(plainLine(line), columns - 1).trimEnd()).join("\n");
  return Object.values(LOOKS).reduce((text, { symbol, color }) => text.replaceAll(symbol, paint[color](symbol)), plain);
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
  const spare = columns - 1 - sum(widths.slice(1).map((width) => width + 2));
  widths[0] = Math.min(widths[0] ?? 0, Math.max(spare, 10));
  const lines = body.map((row) =>
    row.map((text, column) => shorten(text, widths[column] ?? 0).padEnd(widths[column] ?? 0)).join("  "),
  );
  return visible.length < all.length ? [...lines, `… and ${all.length - visible.length} more tasks`] : lines;
}

function cell(counts: TrialCounts | undefined): string {
  if (counts === undefined) return "";
  const kinds = KINDS.filter((kind) => counts[kind] > 0);
  const few = sum(Object.values(counts)) <= MOST_SYMBOLS;
  return kinds
    .map((kind) => (few ? LOOKS[kind].symbol.repeat(counts[kind]) : `${counts[kind]}${LOOKS[kind].symbol}`))
    .join(few ? "" : " ");
}

function status({ tasks, reused, startedAt, spent }: GridState, now: number): string {
  const cells = [...tasks.values()].flatMap((row) => [...row.values()]);
  const total = sum(cells.flatMap(Object.values));
  const done = total - sum(cells.map(({ running, waiting }) => running + waiting));
  const left =
    done > reused &&
    done < total &&
    `~${duration((((now - startedAt) / (done - reused)) * (total - done)) / 1000)} left`;
  return [`${done}/${total} trials`, spent > 0 && `$${spent.toFixed(2)}`, left].filter(Boolean).join(", ");
}

function fitRunning(lines: string[], room: number): string[] {
  if (lines.length <= room) return lines;
  return room < 1 ? [] : [...lines.slice(0, room - 1), `… ${lines.length - room + 1} more running`];
}
