import type { PlannedTrial } from "../plan/trials.ts";
import type { Inputs } from "../record/inputs.ts";
import type { StoredTrial, TrialLabel } from "../record/record.ts";

export interface IdentifiedTrial extends PlannedTrial {
  /** Stands for the label and `inputs.agent`. While it holds, the agent's work is kept. */
  identity: string;
  inputs: Inputs;
}

export interface Reuse {
  /** Trials to run. */
  pending: IdentifiedTrial[];
  /** Finished trials that the plan asks for. */
  reused: StoredTrial[];
  /** Finished trials that the plan does not ask for, and that still count. */
  extra: StoredTrial[];
  /** Trials that an edit has outdated. */
  superseded: StoredTrial[];
  /** Errors that are run again. Each stays in its job until its successor is there. */
  errored: Map<string, StoredTrial[]>;
  /** Superseded trials that count again, since the edit was undone. They are among the reused. */
  restored: StoredTrial[];
}

export function keyOf(trial: { identity: string | null; attempt: number | null }): string {
  return `${trial.identity}/${trial.attempt}`;
}

/** What a trial is of, whatever its files and settings hold. */
export function labelKey({ task, arm, agent, model }: TrialLabel): string {
  return JSON.stringify([task, arm, agent, model]);
}

/** `keepUnplanned`: trials of tasks, arms and agents that the plan lacks stay in the run. */
export function planReuse(
  planned: IdentifiedTrial[],
  current: StoredTrial[],
  superseded: StoredTrial[],
  keepUnplanned: boolean,
): Reuse {
  const identities = new Set<string | null>(planned.map((trial) => trial.identity));
  const labels = new Set(planned.map((trial) => labelKey(trial.label)));
  const keys = new Set(planned.map(keyOf));
  const result: Reuse = { pending: [], reused: [], extra: [], superseded: [], errored: new Map(), restored: [] };
  const done = new Set<string>();
  const valid = (trial: StoredTrial): boolean =>
    identities.has(trial.identity) || (keepUnplanned && !labels.has(labelKey(trial)));
  const errors = current.filter((trial) => trial.outcome === "error");

  for (const trial of current.filter(({ outcome }) => outcome !== "error")) {
    if (!valid(trial) || done.has(keyOf(trial))) result.superseded.push(trial);
    else (keys.has(keyOf(trial)) ? result.reused : result.extra).push(trial);
    done.add(keyOf(trial));
  }
  for (const trial of superseded) {
    if (trial.outcome === "error" || !keys.has(keyOf(trial)) || done.has(keyOf(trial))) continue;
    result.restored.push(trial);
    result.reused.push(trial);
    done.add(keyOf(trial));
  }
  for (const trial of errors) {
    const key = keyOf(trial);
    if (!valid(trial) || done.has(key)) result.superseded.push(trial);
    else if (keys.has(key)) result.errored.set(key, [...(result.errored.get(key) ?? []), trial]);
    else result.extra.push(trial);
  }
  result.pending = planned.filter((trial) => !done.has(keyOf(trial)));
  return result;
}

/** The pending trials, with the rounds that hold only errors last: errors that repeat must not stop what never ran. */
export function errorsLast({ pending, errored }: Reuse): IdentifiedTrial[] {
  const untried = new Set(pending.filter((trial) => !errored.has(keyOf(trial))).map(({ round }) => round));
  return pending.toSorted((a, b) => Number(untried.has(b.round)) - Number(untried.has(a.round)));
}
