import { distinct, groupsOf, known } from "../../base/collections.ts";
import { connectorCalls } from "../../meter/calls.ts";
import type { StoredTrial } from "../../record/record.ts";
import type { TaskResult, TaskSummary } from "../model.ts";
import { subjectOf } from "../subjects.ts";
import { countOutcomes, isControl } from "./trials.ts";

/** Each task under each arm that ran it, for one agent and model. */
export function summarizeTasks(trials: StoredTrial[]): TaskSummary[] {
  return groupsOf(trials, (trial) => trial.task)
    .map((group) => {
      const arms = groupsOf(group, (trial) => trial.arm);
      const rates = arms.filter(([first]) => !isControl(first)).map((arm) => resultOf(arm[0].arm, arm).pass_rate);
      const sorted = known(rates).sort((a, b) => a - b);
      return {
        task: group[0].task,
        ...subjectOf(group[0]),
        differs: distinct(rates).length > 1,
        spread: (sorted.at(-1) ?? 0) - (sorted[0] ?? 0),
        guessable: group.some((trial) => trial.marked_guessable || wasGuessed(trial)),
        arms: arms.map((arm) => resultOf(arm[0].arm, arm)),
      };
    })
    .sort((a, b) => (a.task < b.task ? -1 : 1));
}

/** The trial got its full reward without a call to any of its apps. */
export function wasGuessed(trial: StoredTrial): boolean {
  if (trial.cause === "no call") return true;
  return trial.outcome === "passed" && (isControl(trial) || connectorCalls(trial) === 0);
}

function resultOf(arm: string, trials: StoredTrial[]): TaskResult {
  const counts = countOutcomes(trials);
  return { arm, ...counts, pass_rate: counts.scored > 0 ? counts.passed / counts.scored : null };
}
