import { existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sum } from "../base/collections.ts";
import { subfolders } from "../base/folder.ts";
import { CorruptFileError } from "../base/read.ts";
import { removeFolder } from "../base/staging.ts";
import type { StoredTrial, TrialLabel } from "../record/record.ts";
import { readRecord } from "../record/stored.ts";

// Harbor's viewer lists every folder of a job as a trial, so whatever must not count is moved here. Nothing is deleted.
const HISTORY = ".history";
/** Scrubbed trials whose record is being written. */
export const INCOMING = ".incoming";
/** Running trials as they were last saved: <job>/<trial>/<number>. */
export const CHECKPOINTS: string = join(INCOMING, ".running");

export type Shelf = "superseded" | "retried" | "interrupted" | "damaged";

/** The trials under a run's job folders, or under one shelf of its history. Those with no readable record are named. */
export function readTrials(runDir: string, shelf?: Shelf): { trials: StoredTrial[]; damaged: string[] } {
  const parent = shelf === undefined ? runDir : join(runDir, HISTORY, shelf);
  const trials: StoredTrial[] = [];
  const damaged: string[] = [];
  for (const job of subfolders(parent)) {
    for (const dir of subfolders(join(parent, job)).map((name) => join(parent, job, name))) {
      const trial = readIfIntact(dir);
      if (trial) trials.push(trial);
      else damaged.push(dir);
    }
  }
  return { trials, damaged };
}

/** Moves a trial's folder to a shelf, or with none, into its job. Returns where it is now. */
export function moveTrial(runDir: string, dir: string, shelf?: Shelf): string {
  const target = join(runDir, ...(shelf === undefined ? [] : [HISTORY, shelf]), basename(dirname(dir)), basename(dir));
  mkdirSync(dirname(target), { recursive: true });
  renameSync(dir, target);
  return target;
}

/** Finishes what a killed process was doing: a trial with a record was paid for, and takes its place. */
export function recoverIncoming(runDir: string): StoredTrial[] {
  recoverCheckpoints(runDir);
  const { trials, damaged } = readTrials(join(runDir, INCOMING));
  for (const trial of trials)
    moveTrial(runDir, trial.dir, trial.error?.cause === "interrupted" ? "interrupted" : undefined);
  for (const dir of damaged) moveTrial(runDir, dir, "interrupted");
  removeFolder(join(runDir, INCOMING));
  return trials;
}

function recoverCheckpoints(runDir: string): void {
  const parent = join(runDir, CHECKPOINTS);
  for (const path of subfolders(parent).flatMap((job) =>
    subfolders(join(parent, job)).map((name) => join(job, name)),
  )) {
    const target = join(runDir, INCOMING, path);
    // Where there are two, the older may be half removed.
    const saves = subfolders(join(parent, path)).sort((a, b) => Number(b) - Number(a));
    const latest = saves.map((save) => readIfIntact(join(parent, path, save))).find(Boolean);
    if (latest === undefined || readIfIntact(target)) continue;
    removeFolder(target);
    mkdirSync(dirname(target), { recursive: true });
    renameSync(latest.dir, target);
  }
  removeFolder(parent);
}

export function historyCost(runDir: string): number {
  const shelves = existsSync(join(runDir, HISTORY)) ? (readdirSync(join(runDir, HISTORY)) as Shelf[]) : [];
  return costOf(shelves.flatMap((shelf) => readTrials(runDir, shelf).trials));
}

export function costOf(trials: StoredTrial[]): number {
  return sum(trials.map(({ usage }) => usage.cost_usd ?? 0));
}

/** A trial's place in a study, whatever its content. */
export function slotOf({ task, arm, agent, model }: TrialLabel): string {
  return JSON.stringify([task, arm, agent, model]);
}

function readIfIntact(dir: string): StoredTrial | undefined {
  try {
    const record = readRecord(dir);
    return record && Object.assign(record, { dir });
  } catch (error) {
    if (error instanceof CorruptFileError) return undefined;
    throw error;
  }
}
