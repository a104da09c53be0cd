import { distinct, groupsOf, sum } from "../base/collections.ts";
import { loadTrials } from "../meter/load.ts";
import { knownApps } from "../project/apps.ts";
import type { Judged } from "./gate/tallies.ts";

/** The trials in these folders, with what their runs say of them. The apps are those of the project around `from`. */
export async function readRuns(dirs: string[], from: string = dirs[0] ?? "."): Promise<Judged> {
  const { trials, runs, folderArms, ...shortfall } = await loadTrials(dirs, () => knownApps(from));
  const skipped = runs.flatMap((run) => run.skipped);
  return {
    trials,
    ...shortfall,
    arms: distinct([...runs.flatMap((run) => run.arms), ...folderArms]),
    baseline: runs[0]?.baseline,
    skipped: groupsOf(skipped, ({ task, arm }) => `${task}\0${arm}`).map(([first]) => first),
    historyCost: sum(runs.map((run) => run.history_cost_usd)),
    runs: runs.map((run) => run.name),
    unfinished: runs.filter((run) => run.finished_at === null).map((run) => run.name),
  };
}
