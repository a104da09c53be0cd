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
  /** Takes each trial as it ends. */
  note(trial: StoredTrial): void;
  /** Why no trial may start. One that is still running may yet get through, and so lift it. */
  reason(): string | undefined;
  /** The failures that are the outage's. It is settled only when no trial is running. */
  lost(): StoredTrial[];
}

/** `earlier` are the trials that the run already holds. */
export function watchForOutage(pending: TrialLabel[], earlier: StoredTrial[]): OutageWatch {
  const ended: StoredTrial[] = [];
  const labels = [...pending, ...earlier];
  let outage: { app: string; streak: StoredTrial[] } | undefined;

  const armsOf = (app: string): string[] =>
    distinct(labels.filter((label) => appsOf(label).includes(app)).map(({ arm }) => arm));
  const isDown = (app: string, streak: StoredTrial[]): boolean => {
    // Errors alone are run again anyway, and the breaker stops their cell.
    if (!streak.some(failedOnServerFault)) return false;
    const seen = [...earlier, ...ended];
    const telling = streak.filter(({ task }) => !failsByItself(task, app, seen));
    const arms = armsOf(app);
    const needed = arms.length > 1 ? IN_A_ROW : IN_A_ROW_ALONE;
    return arms.every((arm) => telling.filter((trial) => trial.arm === arm).length >= needed);
  };
  const outageAround = (app: string, trials: StoredTrial[]): typeof outage => {
    const streak = streaksOf(app, ended).find(
      (streak) => trials.some((trial) => streak.includes(trial)) && isDown(app, streak),
    );
    return streak && { app, streak };
  };
  const lost = (): StoredTrial[] => outage?.streak.filter(failedOnServerFault) ?? [];
  return {
    note(trial) {
      ended.push(trial);
      outage &&= outageAround(outage.app, outage.streak);
      if (sawAppDown(trial)) for (const app of appsOf(trial)) outage ??= outageAround(app, [trial]);
    },
    reason() {
      if (outage === undefined) return undefined;
      const doubt = armsOf(outage.app).length > 1 ? "" : " If it is up, the fault is in the connector of this one arm.";
      return `Stopped, since ${outage.app} seems to be down: ${counted(lost().length, "trial")} in a row failed on its 5xx, 429 or 402, and no arm got through. They are not scored. When it is back, the same command runs them again.${doubt}`;
    },
    lost,
  };
}

/**
 * The faults that came in a row, by when their trials began: among trials that run at once, faults tend to end together.
 * A streak is of all arms, so that what a broken arm failed while another still passed stays its own.
 */
function streaksOf(app: string, trials: StoredTrial[]): StoredTrial[][] {
  const startOf = ({ started_at }: StoredTrial): number => Date.parse(started_at ?? "") || 0;
  const streaks: StoredTrial[][] = [[]];
  for (const trial of trials.filter((each) => appsOf(each).includes(app)).sort((a, b) => startOf(a) - startOf(b))) {
    if (sawAppDown(trial)) streaks.at(-1)?.push(trial);
    else if (trial.outcome !== "error") streaks.push([]);
  }
  return streaks;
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

/** A probe or a script that meets a 5xx has the cause "app server". Only some arms' probes reach the app. */
function sawAppDown(trial: StoredTrial): boolean {
  return metServerFault(trial) || trial.cause === "app server";
}

function appsOf({ connectors }: TrialLabel): string[] {
  return Object.keys(connectors).filter((app) => connectors[app] !== NONE);
}
