import { distinct, groupsOf, sum } from "../base/collections.ts";
import { counted } from "../base/strings.ts";
import { isFree } from "../plan/trials.ts";
import { changedInputs, describeChanges } from "../record/inputs.ts";
import { isGradingError, type StoredTrial, type TrialLabel } from "../record/record.ts";
import { type IdentifiedTrial, keyOf, labelKey } from "./reuse.ts";
import { leftUngraded, type Work } from "./work.ts";

export type Action = "run" | "regrade" | "reuse" | "cannot_regrade";

/** The trials to which the same is done for the same reason. */
export interface WorkGroup {
  action: Action;
  reason: string;
  trials: number;
  tasks: string[];
  arms: string[];
}

/** How many trials get each action, and why. */
export type WorkSummary = Record<Action, number> & { groups: WorkGroup[] };

type Item = { action: Action; reason: string; label: TrialLabel };

const WORDS: Record<Action, string> = {
  run: "to run",
  regrade: "to regrade",
  reuse: "reused",
  cannot_regrade: "that cannot be regraded",
};
const MOST_NAMES = 5;

export function summarizeWork(work: Work): WorkSummary {
  const groups = groupWork(work);
  const count = (action: Action): number => sum(groups.map((group) => (group.action === action ? group.trials : 0)));
  const [run, regrade, reuse, cannot_regrade] = [
    count("run"),
    count("regrade"),
    count("reuse"),
    count("cannot_regrade"),
  ];
  return { run, regrade, reuse, cannot_regrade, groups };
}

/** A line such as "<title>: 2 to run and 14 reused.", and one for each reason. */
export function describeWork(title: string, summary: WorkSummary): string[] {
  const counts = (Object.keys(WORDS) as Action[])
    .filter((action) => action === "run" || summary[action] > 0)
    .map((action) => `${summary[action]} ${WORDS[action]}`);
  const reasons = summary.groups.map((group) => {
    const names = group.action === "reuse" ? "" : ` (${namesOf(group)})`;
    return `  ${group.trials} ${WORDS[group.action]}${names}: ${group.reason}.`;
  });
  return [`${title}: ${counts.join(", ").replace(/, (?!.*, )/, " and ")}.`, ...reasons];
}

/** Whether nothing but its agent's running again can give the trial a verdict by today's checks. */
export function isUngradable(trial: StoredTrial): boolean {
  return Boolean(trial.stale_grade?.checks || (isGradingError(trial.error) && trial.no_regrade && !isFree(trial)));
}

/** Which of these trials have no verdict by today's checks, and what to do about it. */
export function describeUngraded(trials: StoredTrial[]): string[] {
  const items = trials
    .filter(isUngradable)
    .map((trial) => ungradedItem(trial, trial.stale_grade?.reason ?? trial.no_regrade ?? ""));
  const waiting = trials.filter((trial) => trial.stale_grade && !isUngradable(trial)).length;
  return [
    ...groupItems(items).map(
      (group) => `${counted(group.trials, "trial")} cannot be regraded (${namesOf(group)}): ${group.reason}.`,
    ),
    ...(items.length > 0 ? ["Such a trial stays as it was graded. `run --rerun` pays for its agent again."] : []),
    ...(waiting > 0 ? [`The grade of ${counted(waiting, "trial")} is by earlier checks. \`regrade\` renews it.`] : []),
  ];
}

function groupWork(work: Work): WorkGroup[] {
  const before = new Map(work.superseded.map((trial) => [`${labelKey(trial)}/${trial.attempt}`, trial]));
  const obstacles = new Map(work.ungradable.map(({ stored, mark }) => [keyOf(stored), mark.reason]));
  const whyRun = (trial: IdentifiedTrial): string => {
    const obstacle = obstacles.get(keyOf(trial));
    if (obstacle !== undefined) return `cannot be regraded, since ${obstacle}`;
    const error = work.errored.get(keyOf(trial))?.at(-1)?.error;
    if (error) return `ended in an error (${error.cause})`;
    const inputs = before.get(`${labelKey(trial.label)}/${trial.attempt}`)?.inputs;
    const changed = inputs ? changedInputs(inputs.agent, trial.inputs.agent) : [];
    return changed.length > 0 ? describeChanges(changed) : "not run yet";
  };
  const restored = new Set(work.restored);
  const whyReuse = (trial: StoredTrial): string =>
    restored.has(trial) ? "an edit was undone" : trial.error ? "only `run` can mend its error" : "unchanged";
  return groupItems([
    ...work.pending.map((trial): Item => ({ action: "run", reason: whyRun(trial), label: trial.label })),
    ...work.regrades.map(({ stored, reason }): Item => ({ action: "regrade", reason, label: stored })),
    ...work.reused.map((trial): Item => ({ action: "reuse", reason: whyReuse(trial), label: trial })),
    ...leftUngraded(work).map(({ stored, mark }) => ungradedItem(stored, mark.reason)),
  ]);
}

function ungradedItem(label: TrialLabel, reason: string): Item {
  return { action: "cannot_regrade", reason, label };
}

function groupItems(items: Item[]): WorkGroup[] {
  return groupsOf(items, ({ action, reason }) => `${action}\0${reason}`).map((group) => ({
    action: group[0].action,
    reason: group[0].reason,
    trials: group.length,
    tasks: distinct(group.map(({ label }) => label.task)).sort(),
    arms: distinct(group.map(({ label }) => label.arm)).sort(),
  }));
}

function namesOf({ tasks, arms }: WorkGroup): string {
  const some = (names: string[], noun: string): string =>
    names.length > MOST_NAMES ? counted(names.length, noun) : names.join(", ");
  return `${some(tasks, "task")} in ${some(arms, "arm")}`;
}
