// Replaces a trial's grade in its folder, so that a kill at any moment loses neither the earlier grade nor the later.
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isFolder, subfolders } from "../base/folder.ts";
import { removeFolder } from "../base/staging.ts";
import { RECORD_FILE, type StoredTrial } from "../record/record.ts";
import { HISTORY, INCOMING, REGRADED, rewriteRecord } from "./store.ts";
import type { Work } from "./work.ts";

/** <job>/<trial>/, with `later/`, then `earlier/`, and last an empty folder that names the place in the history. */
const NEW_GRADES = join(INCOMING, ".grades");
const READY = "ready-";

/** Says in each record whether its grade is by today's checks, so that a report of the run can. */
export function markGrades({ reused, regrades, ungradable }: Pick<Work, "reused" | "regrades" | "ungradable">): void {
  const mark = (trial: StoredTrial, stale_grade: StoredTrial["stale_grade"]): void => {
    if (isDeepStrictEqual(trial.stale_grade, stale_grade)) return;
    trial.stale_grade = stale_grade;
    // A record of format 1 stays as it is.
    if (trial.inputs !== undefined) rewriteRecord(trial);
  };
  for (const trial of reused) mark(trial, undefined);
  for (const { stored, reason } of regrades) mark(stored, stored.error ? undefined : { checks: "", reason });
  for (const each of ungradable) mark(each.stored, each.mark);
}

/** An empty folder for the files that are to replace the trial's own of the same names. The record must be one. */
export function stageGrade(runDir: string, trial: StoredTrial): string {
  const staged = stagedDir(runDir, trial);
  removeFolder(staged);
  mkdirSync(join(staged, "later"), { recursive: true });
  return join(staged, "later");
}

/** Puts the staged files into the trial's folder, and those that they replace into the history. */
export function commitGrade(runDir: string, trial: StoredTrial): void {
  const staged = stagedDir(runDir, trial);
  for (const name of readdirSync(join(staged, "later")).filter((each) => existsSync(join(trial.dir, each))))
    cpSync(join(trial.dir, name), join(staged, "earlier", name), { recursive: true });
  mkdirSync(join(staged, `${READY}${(trial.regrades ?? 0) + 1}`));
  finish(runDir, staged);
}

/** Finishes each replacement that a killed process had begun. */
export function recoverGrades(runDir: string): void {
  const parent = join(runDir, NEW_GRADES);
  for (const job of subfolders(parent))
    for (const name of subfolders(join(parent, job))) finish(runDir, join(parent, job, name));
}

/** Each step can be made again. */
function finish(runDir: string, staged: string): void {
  const number = readdirSync(staged)
    .find((name) => name.startsWith(READY))
    ?.slice(READY.length);
  const path = join(basename(dirname(staged)), basename(staged));
  const [earlier, later] = [join(staged, "earlier"), join(staged, "later")];
  if (number !== undefined && isFolder(later) && isFolder(join(runDir, path))) {
    const kept = join(runDir, HISTORY, REGRADED, path, number);
    mkdirSync(dirname(kept), { recursive: true });
    if (isFolder(earlier)) renameSync(earlier, kept);
    const names = readdirSync(later).sort((a, b) => Number(a === RECORD_FILE) - Number(b === RECORD_FILE));
    for (const name of names) {
      if (isFolder(join(runDir, path, name))) removeFolder(join(runDir, path, name));
      renameSync(join(later, name), join(runDir, path, name));
    }
  }
  removeFolder(staged);
}

function stagedDir(runDir: string, { dir }: StoredTrial): string {
  return join(runDir, NEW_GRADES, basename(dirname(dir)), basename(dir));
}
