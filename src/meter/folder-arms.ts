import { basename, dirname, sep } from "node:path";
import { distinct, groupsOf } from "../base/collections.ts";
import type { findTrials } from "../harbor/folders.ts";
import { readSetup } from "../harbor/label.ts";
import type { StoredTrial } from "../record/record.ts";

/**
 * Another tool may run one job for each task, and keep each arm's jobs in a folder. Where several folders are named
 * and each is like that, this gives `foreign` trials their folder's name as their arm, and returns those names.
 */
export function nameArmsByFolder(found: ReturnType<typeof findTrials>[], foreign: StoredTrial[]): string[] {
  if (found.length < 2) return [];
  const jobs = groupsOf(foreign, ({ dir }) => dirname(dir));
  const unnamed = new Map(
    jobs.filter(([{ dir }]) => !readSetup(dir).namesArm).flatMap((job) => job.map((trial) => [trial.dir, trial])),
  );
  const folders = found.flatMap(({ parents: [root], trials: dirs }) => {
    const trials = dirs.flatMap((dir) => unnamed.get(dir) ?? []);
    const isJob = trials.some(({ dir }) => dirname(dir) === root);
    return root === undefined || trials.length === 0 || isJob
      ? []
      : [{ root, trials, isWhole: trials.length === dirs.length }];
  });
  if (!folders.every(({ trials, isWhole }) => isWhole && !jobsShareTask(trials))) return [];
  const roots = distinct(folders.map(({ root }) => root));
  return folders.map(({ root, trials }) => {
    const arm = shortestName(root, roots);
    for (const trial of trials) trial.arm = arm;
    return arm;
  });
}

function jobsShareTask(trials: StoredTrial[]): boolean {
  const slots = groupsOf(trials, ({ task, agent, model }) => JSON.stringify([task, agent, model]));
  return slots.some((slot) => distinct(slot.map(({ dir }) => dirname(dir))).length > 1);
}

/** `old/jobs` and `new/jobs` are two arms, so a name takes as much of its path as tells it from the others. */
function shortestName(root: string, roots: string[]): string {
  let name = basename(root);
  const isTaken = (): boolean => roots.some((other) => other !== root && other.endsWith(sep + name));
  for (let above = dirname(root); isTaken() && above !== dirname(above); above = dirname(above)) {
    name = `${basename(above)}${sep}${name}`;
  }
  return name;
}
