import { type Dirent, existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { isFolder } from "../base/folder.ts";
import { readJsonIfIntact } from "../base/read.ts";
import { RECORD_FILE } from "../record/record.ts";
import { RESULT_FILE } from "./result.ts";

export const CONFIG_FILE = "config.json";

/** A project, its jobs folder, a run, a job, a trial. */
const MAX_DEPTH = 4;
const TRIAL_PARTS = ["agent", "user-agent", "verifier", "artifacts", "steps", "evidence"];

/** The real paths of the trials at or under a folder, and of the folders that lead to them. */
export function findTrials(root: string): { trials: string[]; parents: string[] } {
  const trials: string[] = [];
  const parents: string[] = [];
  const visit = (dir: string, depth: number): void => {
    const entries = existsSync(join(dir, RECORD_FILE)) ? undefined : readdirSync(dir, { withFileTypes: true });
    if (!entries || isTrial(dir, entries)) {
      trials.push(dir);
      return;
    }
    parents.push(dir);
    for (const entry of depth < MAX_DEPTH ? entries : []) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      const path = join(dir, entry.name);
      if (entry.isDirectory()) visit(path, depth + 1);
      else if (entry.isSymbolicLink() && existsSync(path) && isFolder(path)) visit(realpathSync(path), depth + 1);
    }
  };
  visit(realpathSync(root), 0);
  return { trials, parents };
}

/** A job's folder has a config.json and a result.json too, and in either folder they may be corrupt. */
function isTrial(dir: string, entries: Dirent[]): boolean {
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  if (has("trial.log")) return true;
  if (has("job.log") || !(has(RESULT_FILE) || has(CONFIG_FILE))) return false;
  const folders = entries.filter((entry) => entry.isDirectory());
  if (folders.length > 0) return folders.every((folder) => TRIAL_PARTS.includes(folder.name));
  const content = readJsonIfIntact(join(dir, has(RESULT_FILE) ? RESULT_FILE : CONFIG_FILE), z.looseObject({}));
  return content ? "task_name" in content || "task" in content : has(RESULT_FILE);
}
