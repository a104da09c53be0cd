import { realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { distinct, groupsOf, sum } from "../base/collections.ts";
import { loadTrials } from "../meter/load.ts";
import { knownApps } from "../project/apps.ts";
import type { StoredTrial } from "../record/record.ts";
import { readHistory } from "../store/store.ts";
import type { Judged } from "./gate/tallies.ts";

/** The trials in these folders, with what their runs say of them. The apps are those of the project around `from`. */
export async function readRuns(dirs: string[], from: string = dirs[0] ?? "."): Promise<Judged> {
  const { trials, runs, folderArms, ...shortfall } = await loadTrials(dirs, () => knownApps(from));
  const skipped = runs.flatMap((run) => run.skipped);
  return {
    trials,
    history: historyOf(
      runs.map((run) => run.dir),
      dirs,
    ),
    ...shortfall,
    arms: distinct([...runs.flatMap((run) => run.arms), ...folderArms]),
    baseline: runs[0]?.baseline,
    skipped: groupsOf(skipped, ({ task, arm }) => `${task}\0${arm}`).map(([first]) => first),
    historyCost: sum(runs.map((run) => run.history_cost_usd)),
    runs: runs.map((run) => run.name),
    unfinished: runs.filter((run) => run.finished_at === null).map((run) => run.name),
  };
}

/** A job that is named without its run has its share of that run's history. */
function historyOf(runs: string[], named: string[]): StoredTrial[] {
  const jobs = distinct(named.map((dir) => realpathSync(dir))).filter((dir) => !runs.includes(dirname(dir)));
  return [
    ...runs.flatMap(readHistory),
    ...jobs.flatMap((job) => readHistory(dirname(job)).filter(({ dir }) => basename(dirname(dir)) === basename(job))),
  ];
}
