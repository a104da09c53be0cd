import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { subfolders } from "../base/folder.ts";
import { shown } from "../base/text.ts";
import type { Study } from "../project/study.ts";
import { attempt } from "../project/validate.ts";
import { type Manifest, readManifest } from "../record/manifest.ts";
import { commandOf, isAlike } from "./command.ts";

export type RunMode = "resume" | "extend" | "fresh";

export interface EarlierRun {
  dir: string;
  manifest: Manifest;
}

/** The study's earlier runs, newest first. One that cannot be read is no reason to refuse a fresh run. */
export function earlierRuns({ project, config, name }: Study, mode: RunMode): EarlierRun[] {
  const jobsDir = resolve(project.root, config.jobs_dir);
  return subfolders(jobsDir)
    .filter((folder) => folder.startsWith(`${name}-`))
    .flatMap((folder) => {
      const read = (): Manifest | undefined => readManifest(join(jobsDir, folder));
      const manifest = mode === "fresh" ? attempt([], read) : read();
      return manifest?.name === name && manifest.commands ? [{ dir: join(jobsDir, folder), manifest }] : [];
    })
    .sort((a, b) => b.manifest.started_at.localeCompare(a.manifest.started_at));
}

/** The run that this command goes on with, if any. */
export function runToContinue(
  runs: EarlierRun[],
  now: Manifest,
  command: string,
  mode: RunMode,
): EarlierRun | undefined {
  if (mode === "fresh") return undefined;
  const own = ownRun(runs, command, mode);
  // A quick look at one task, made in between, must not hide the run that this command left unfinished.
  if (own) return own;
  const related = runs.find(({ manifest }) => holdsAlike(manifest, command) || grewInto(manifest, now));
  if (mode === "resume")
    return related?.manifest.finished_at === null && !holdsAlike(related.manifest, command) ? related : undefined;
  if (runs.length === 0)
    throw new InputError(`There is no run named "${now.name}" to extend. Leave out --extend to start one.`);
  return related ?? runs[0];
}

/** The sandbox of the run that this command is to go on with. */
export function sandboxSoFar(study: Study, mode: RunMode): string | undefined {
  if (mode === "fresh") return undefined;
  const runs = earlierRuns(study, mode);
  return (ownRun(runs, commandOf(study), mode) ?? (mode === "extend" ? runs[0] : undefined))?.manifest.sandbox;
}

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

/** The run that this very command left unfinished. Else the latest of its like, if that may go on. */
function ownRun(runs: EarlierRun[], command: string, mode: RunMode): EarlierRun | undefined {
  const same = runs.find(({ manifest }) => command in manifest.commands);
  if (same?.manifest.commands[command] === "unfinished") return same;
  const alike = runs.find(({ manifest }) => holdsAlike(manifest, command));
  return mode === "extend" || (alike && alike !== same && holdsAlike(alike.manifest, command, "unfinished"))
    ? alike
    : undefined;
}

function holdsAlike({ commands }: Manifest, command: string, state?: "unfinished"): boolean {
  return Object.keys(commands).some((other) => isAlike(other, command) && (!state || commands[other] === state));
}

function grewInto(before: Manifest, now: Manifest): boolean {
  const within = (part: string[], whole: string[]): boolean =>
    new Set([...part, ...whole]).size === new Set(whole).size;
  return (
    before.sandbox === now.sandbox &&
    within(before.arms, now.arms) &&
    within(before.agents, now.agents) &&
    within(Object.keys(before.hashes.tasks), Object.keys(now.hashes.tasks))
  );
}
