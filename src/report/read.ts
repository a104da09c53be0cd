import { distinct, groupsOf, sum } from "../base/collections.ts";
import { loadTrials } from "../meter/load.ts";
import { knownApps } from "../project/apps.ts";
import type { SummaryInput } from "./summary.ts";

/** The trials in these folders, with what their runs say of them. */
export async function readRuns(dirs: string[]): Promise<SummaryInput> {
  const { trials, runs } = await loadTrials(dirs, () => knownApps(dirs[0] ?? "."));
  const skipped = runs.flatMap((run) => run.skipped);
  return {
    trials,
    arms: distinct(runs.flatMap((run) => run.arms)),
    baseline: runs[0]?.baseline,
    skipped: groupsOf(skipped, ({ task, arm }) => `${task}\0${arm}`).map(([first]) => first),
    historyCost: sum(runs.map((run) => run.history_cost_usd)),
    runs: runs.map((run) => run.name),
    unfinished: runs.filter((run) => run.finished_at === null).map((run) => run.name),
  };
}
