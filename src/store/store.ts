import { mkdirSync, renameSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { sum } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { writeAtomically } from "../base/files.ts";
import { subfolders } from "../base/folder.ts";
import { CorruptFileError } from "../base/read.ts";
import { removeFolder } from "../base/staging.ts";
import { shown } from "../base/text.ts";
import { withModelCalls } from "../meter/model-usage.ts";
import type { Study } from "../project/study.ts";
import { readModelCalls, writeModelCalls } from "../record/model-calls.ts";
import type { StoredTrial } from "../record/record.ts";
import { RECORD_FILE, readRecord, spendOf } from "../record/record.ts";

// Harbor's viewer lists every folder of a job as a trial, so whatever must not count is moved here. Nothing is deleted.
export const HISTORY = ".history";
/** In the history: the earlier grades of trials that still count, as <job>/<trial>/<number>. */
export const REGRADED = "regraded";
/** Scrubbed trials whose record is being written. */
export const INCOMING = ".incoming";
/** Running trials as they were last saved: <job>/<trial>/<number>. */
export const CHECKPOINTS: string = join(INCOMING, ".running");

/** The save before all others, in which each model call is entered at once. */
export const JOURNAL = "-1";

export type HistoryFolder = "superseded" | "retried" | "interrupted" | "damaged";

export function makeRunFolder({ project, config, name }: Study, startedAt: string): string {
  const jobsDir = resolve(project.root, config.jobs_dir);
  const stem = join(jobsDir, `${name}-${startedAt.slice(0, 19).replace("T", "_").replaceAll(":", "-")}`);
  try {
    mkdirSync(jobsDir, { recursive: true });
  } catch (error) {
    throw new InputError(
      `${shown(jobsDir)} cannot hold runs (${(error as NodeJS.ErrnoException).code}). Choose another with --jobs-dir.`,
    );
  }
  for (let count = 1; ; count++) {
    const dir = count === 1 ? stem : `${stem}-${count}`;
    // The result is undefined where the folder was already there.
    if (mkdirSync(dir, { recursive: true }) !== undefined) return dir;
  }
}

/** The trials under a run's job folders, or in one folder of its history. Those with no readable record are named. */
export function readTrials(runDir: string, history?: HistoryFolder): { trials: StoredTrial[]; damaged: string[] } {
  const parent = history === undefined ? runDir : join(runDir, HISTORY, history);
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

/** Moves a trial's folder into the history, or by default into its job. Returns where it is now. */
export function moveTrial(runDir: string, dir: string, history?: HistoryFolder): string {
  const target = join(runDir, history ? join(HISTORY, history) : "", basename(dirname(dir)), basename(dir));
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
    const calls = readModelCalls(join(parent, path, JOURNAL));
    if (calls !== undefined) {
      writeModelCalls(latest.dir, calls);
      rewriteRecord({ ...withModelCalls(latest, calls), dir: latest.dir });
    }
    removeFolder(target);
    mkdirSync(dirname(target), { recursive: true });
    renameSync(latest.dir, target);
  }
  removeFolder(parent);
}

/** Every attempt that no longer counts. */
export function readHistory(runDir: string): StoredTrial[] {
  const folders = subfolders(join(runDir, HISTORY)).filter((name) => name !== REGRADED) as HistoryFolder[];
  return folders.flatMap((folder) => readTrials(runDir, folder).trials);
}

export function rewriteRecord({ dir, ...record }: StoredTrial): void {
  writeAtomically(join(dir, RECORD_FILE), `${JSON.stringify(record, null, 2)}\n`);
}

export function costOf(trials: StoredTrial[]): number {
  return sum(trials.map(spendOf));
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
