import { dirname, join } from "node:path";
import { InputError } from "../base/errors.ts";
import { isFolder } from "../base/folder.ts";
import { findTrials } from "../harbor/folders.ts";
import { readSetup } from "../harbor/label.ts";
import type { App } from "../project/model.ts";
import { type Manifest, readManifest } from "../record/manifest.ts";
import { RECORD_FILE, readRecord, type StoredTrial, type TrialError } from "../record/record.ts";
import { bareContext } from "./context.ts";
import { corruption, errorRecord, unfinished } from "./error-record.ts";
import { nameArmsByFolder } from "./folder-arms.ts";
import { armOfJob, findShortfall, type Shortfall } from "./shortfall.ts";

export type RunInfo = Pick<
  Manifest,
  "name" | "started_at" | "finished_at" | "arms" | "baseline" | "skipped" | "history_cost_usd"
> & {
  dir: string;
  tasks: string[];
};

export interface Loaded extends Shortfall {
  trials: StoredTrial[];
  runs: RunInfo[];
  /** The arms that are named after the folders, in their order. */
  folderArms: string[];
}

/** Each of `dirs` is a run, a Harbor job, a trial, or a folder of those. `leftOut` holds real paths. */
export async function loadTrials(
  dirs: string[],
  apps: () => Map<string, App>,
  leftOut = new Set<string>(),
): Promise<Loaded> {
  const kept = (paths: string[]): string[] => paths.filter((path) => !leftOut.has(path));
  const found = dirs
    .map(findOrRefuse)
    .map(({ trials, parents }) => ({ trials: kept(trials), parents: kept(parents) }))
    .filter(({ trials }) => trials.length > 0);
  const parents = [...new Set(found.flatMap((each) => each.parents))];
  const runs = parents.flatMap((dir) => {
    const manifest = readManifest(dir);
    if (!manifest) return [];
    const { name, started_at, finished_at, arms, baseline, skipped, history_cost_usd } = manifest;
    const tasks = Object.keys(manifest.hashes?.tasks ?? {});
    return { dir, tasks, name, started_at, finished_at, arms, baseline, skipped, history_cost_usd };
  });

  const trials: StoredTrial[] = [];
  const unread: { dir: string; fault?: TrialError }[] = [];
  for (const dir of new Set(found.flatMap(({ trials }) => trials))) {
    try {
      const record = readRecord(dir);
      if (record) trials.push(Object.assign(record, { dir }));
      else unread.push({ dir });
    } catch (error) {
      unread.push({ dir, fault: corruption(error) });
    }
  }

  // A job is one arm, so any intact record of it names the arm of the others.
  const siblings = new Map(trials.map((trial) => [dirname(trial.dir), trial]));
  const foreign: string[] = [];
  for (const { dir, fault } of unread) {
    const sibling = siblings.get(dirname(dir));
    const run = runs.find((each) => each.dir === dirname(dirname(dir)));
    if (fault || sibling || run) trials.push(brokenTrial(dir, fault, sibling, run));
    else foreign.push(dir);
  }
  const metered = foreign.length === 0 ? [] : await (await import("./foreign.ts")).meterForeign(foreign, apps());
  const folderArms = nameArmsByFolder(found, metered);
  const all = trials.concat(metered);
  return { trials: all, runs, folderArms, ...findShortfall(parents, all, runs) };
}

export function findOrRefuse(dir: string): ReturnType<typeof findTrials> {
  const expected = "Name a run's folder, a Harbor job's, or a folder that holds them, such as jobs/.";
  if (!isFolder(dir)) throw new InputError([{ file: dir, message: `no such folder. ${expected}` }]);
  const found = findTrials(dir);
  if (found.trials.length > 0) return found;
  const message = `no trials here: a trial is a folder with a result.json or a ${RECORD_FILE}. ${expected}`;
  throw new InputError([{ file: dir, message }]);
}

/** One of our own trials, without a record that can be read. */
function brokenTrial(dir: string, fault?: TrialError, sibling?: StoredTrial, run?: RunInfo): StoredTrial {
  const { label } = readSetup(dir);
  const arm = sibling?.arm ?? armOfJob(dirname(dir), run?.arms) ?? label.arm;
  const context = bareContext({ ...label, arm, connectors: sibling?.connectors ?? label.connectors });
  return { ...errorRecord(context, fault ?? unfinished(join(dir, RECORD_FILE))), dir };
}
