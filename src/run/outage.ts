import { distinct } from "../base/collections.ts";
import { counted } from "../base/strings.ts";
import { NONE } from "../plan/arms.ts";
import type { StoredTrial, TrialLabel } from "../record/record.ts";
import { causeOf, failedOnServerFault, metServerFault } from "../report/figures/causes.ts";

const IN_A_ROW = 3;
/** With no other arm to bear it out, one arm must show as many faults as two would. */
const IN_A_ROW_ALONE = 2 * IN_A_ROW;

/** Tells an outage of a whole app, which is no arm's fault, from a connector or a task that fails by itself. */
export interface OutageWatch {
  /** Takes each trial as it ends. Returns the failures that have just turned out to be an outage's. */
  note(trial: StoredTrial): StoredTrial[];
  /** Why the run must stop, once there is an outage. */
  reason(): string | undefined;
}

/** `earlier` are the trials that the run already holds. */
export function watchForOutage(pending: TrialLabel[], earlier: StoredTrial[]): OutageWatch {
  const seen = [...earlier];
  const labels = [...pending, ...earlier];
  // One streak for all arms, so that what a broken arm failed while another still passed stays its own.
  const streaks = new Map<string, StoredTrial[]>();
  const lost: StoredTrial[] = [];
  let down: string | undefined;

  const isDown = (app: string): boolean => {
    const streak = streaks.get(app) ?? [];
    // Errors alone are run again anyway, and the breaker stops their cell.
    if (!streak.some(failedOnServerFault)) return false;
    const telling = streak.filter(({ task }) => !failsByItself(task, app, seen));
    const arms = distinct(labels.filter((label) => appsOf(label).includes(app)).map(({ arm }) => arm));
    const needed = arms.length > 1 ? IN_A_ROW : IN_A_ROW_ALONE;
    return arms.every((arm) => telling.filter((trial) => trial.arm === arm).length >= needed);
  };
  return {
    note(trial) {
      seen.push(trial);
      for (const app of appsOf(trial)) {
        if (metServerFault(trial)) streaks.set(app, [...(streaks.get(app) ?? []), trial]);
        else if (trial.outcome !== "error") streaks.delete(app);
      }
      down ??= appsOf(trial).find(isDown);
      if (down === undefined) return [];
      const found = (streaks.get(down) ?? []).filter((each) => failedOnServerFault(each) && !lost.includes(each));
      lost.push(...found);
      return found;
    },
    reason: () =>
      down &&
      `Stopped, since ${down} seems to be down: ${counted(lost.length, "trial")} in a row failed on its 5xx, 429 or 402, and no arm got through. They are not scored. When it is back, the same command runs them again.`,
  };
}

/** What a failure becomes once it is known to be an outage's. As an error, it is in no rate and runs again on resume. */
export function asOutage(trial: StoredTrial): StoredTrial {
  const message = `The app was down for every arm (${causeOf(trial)}).`;
  const error = { cause: "app outage" as const, message, retryable: true };
  return { ...trial, outcome: "error", cause: error.cause, started: false, reward: null, error };
}

/** The task has never passed, though the app has worked since its first fault. Else such tasks would stop every resume. */
function failsByItself(task: string, app: string, trials: StoredTrial[]): boolean {
  const passes = trials.filter((trial) => trial.outcome === "passed" && appsOf(trial).includes(app));
  if (passes.some((pass) => pass.task === task)) return false;
  return trials
    .filter((trial) => trial.task === task && (metServerFault(trial) || trial.cause === "app outage"))
    .some(({ finished_at: end }) =>
      passes.some(({ started_at: start }) => Date.parse(start ?? "") > Date.parse(end ?? "")),
    );
}

function appsOf({ connectors }: TrialLabel): string[] {
  return Object.keys(connectors).filter((app) => connectors[app] !== NONE);
}
