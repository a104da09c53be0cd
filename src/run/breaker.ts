import type { TrialError, TrialLabel, TrialRecord } from "../record/record.ts";

const LIMIT = { lasting: 3, passing: 6 };
const AGENT_CAUSES: TrialError["cause"][] = ["model key", "model provider", "harness"];

/** Stops a cell, an agent or a task whose trials keep ending in one error, and lets the rest go on. */
export interface Breaker {
  /** Returns what has just been stopped, and why. */
  note(trial: TrialRecord): string | undefined;
  stops(label: TrialLabel): boolean;
}

export function createBreaker(): Breaker {
  const streaks = new Map<string, { cause: string; count: number }>();
  const stopped = new Set<string>();
  return {
    note(trial) {
      const { error } = trial;
      if (error === null) {
        for (const part of partsOf(trial)) streaks.delete(part);
        return undefined;
      }
      // It was ended from outside, which says nothing of the next trial.
      if (error.cause === "interrupted") return undefined;
      const part = culprit(trial, error);
      const before = streaks.get(part);
      const count = (before?.cause === error.cause ? before.count : 0) + 1;
      streaks.set(part, { cause: error.cause, count });
      if (stopped.has(part) || count < (error.retryable ? LIMIT.passing : LIMIT.lasting)) return undefined;
      stopped.add(part);
      return `Stopped ${part} after ${count} errors in a row: ${error.message}`;
    },
    stops: (label) => stopped.size > 0 && partsOf(label).some((part) => stopped.has(part)),
  };
}

function culprit(label: TrialLabel, { app, cause }: TrialError): string {
  // One harness may drop tools that another offers.
  if (app !== undefined && cause === "tools missing") return pairPart(label, app);
  if (app !== undefined) return cellPart(label, app);
  return AGENT_CAUSES.includes(cause) ? agentPart(label) : taskPart(label);
}

function partsOf(label: TrialLabel): string[] {
  const cells = Object.keys(label.connectors).flatMap((app) => [cellPart(label, app), pairPart(label, app)]);
  return [agentPart(label), taskPart(label), ...cells];
}

const agentPart = ({ agent, model }: TrialLabel): string => `agent ${agent}${model === null ? "" : ` on ${model}`}`;
const taskPart = ({ task, arm }: TrialLabel): string => `task ${task} in arm ${arm}`;
const cellPart = ({ connectors }: TrialLabel, app: string): string => `cell ${app}/${connectors[app]}`;
const pairPart = (label: TrialLabel, app: string): string => `${cellPart(label, app)} for ${agentPart(label)}`;
