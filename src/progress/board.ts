import type { RunEvent } from "../record/events.ts";
import type { Phase } from "../record/evidence.ts";
import type { Outcome, TrialLabel } from "../record/record.ts";

export type Tally = Record<Outcome | "running" | "waiting", number>;

/** Where a run stands. */
export interface Board {
  arms: string[];
  /** By task, then by arm. */
  tasks: Map<string, Map<string, Tally>>;
  running: Map<string, { label: TrialLabel; phase: Phase; since: number }>;
  total: number;
  done: number;
  /** Of those, how many this process ran, and since when. */
  doneHere: number;
  startedAt: number;
  spent: number;
}

export function openBoard(
  { arms, pending, reused, spent_usd: spent }: Extract<RunEvent, { event: "begin" }>,
  now: number,
): Board {
  const board = {
    arms,
    tasks: new Map(),
    running: new Map(),
    total: pending.length + reused.length,
    done: reused.length,
    doneHere: 0,
    startedAt: now,
    spent,
  };
  for (const trial of reused) tallyOf(board, trial)[trial.outcome]++;
  for (const label of pending) tallyOf(board, label).waiting++;
  return board;
}

export function updateBoard(board: Board, event: Extract<RunEvent, { key: string }>, now: number): void {
  if (event.event === "phase") {
    const since = board.running.get(event.key)?.since;
    board.running.set(event.key, { label: event.label, phase: event.phase, since: since ?? now });
    if (since === undefined) move(tallyOf(board, event.label), "waiting", "running");
    return;
  }
  const { trial, retrying } = event;
  const owed = retrying || trial.error?.cause === "interrupted";
  board.running.delete(event.key);
  board.spent += trial.usage.cost_usd ?? 0;
  move(tallyOf(board, trial), "running", owed ? "waiting" : trial.outcome);
  if (owed) return;
  board.done++;
  board.doneHere++;
}

function move(tally: Tally, from: keyof Tally, to: keyof Tally): void {
  tally[from]--;
  tally[to]++;
}

function tallyOf({ tasks }: Board, { task, arm }: TrialLabel): Tally {
  const row = tasks.get(task) ?? new Map<string, Tally>();
  const tally = row.get(arm) ?? { passed: 0, failed: 0, escaped: 0, error: 0, running: 0, waiting: 0 };
  tasks.set(task, row.set(arm, tally));
  return tally;
}
