import { mkdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { hashOf } from "../files.ts";
import type { StudyFlags } from "../project/flags.ts";
import { subfolders } from "../project/folder.ts";
import type { Study } from "../project/study.ts";
import { shown } from "../project/text.ts";
import { attempt } from "../project/validate.ts";
import { type Manifest, readManifest } from "./manifest.ts";

export type RunMode = "resume" | "extend" | "fresh";

export interface EarlierRun {
  dir: string;
  manifest: Manifest;
}

const choosesTrials = {
  connector: true,
  app: true,
  appsDir: true,
  agent: true,
  model: true,
  task: true,
  dataset: true,
  registryPath: true,
  taskName: true,
  excludeTaskName: true,
  env: true,
  jobName: false,
  jobsDir: false,
  nAttempts: false,
  nConcurrent: false,
  maxRetries: false,
  maxCost: false,
  envFile: false,
} satisfies Record<keyof StudyFlags, boolean>;

/** What "the same command" means. An edit to the config keeps it, and a quick trial with `-a oracle` does not. */
export function commandOf({ configFile, flags, project }: Study): string {
  const inProject = (path: string): string => relative(project.root, resolve(path));
  const portable = { ...flags, task: flags.task?.map(inProject) };
  const chosen = (Object.keys(choosesTrials) as (keyof StudyFlags)[])
    // Flags that were not given stay out, so that a later version's new flag does not change a stored run's command.
    .filter((key) => choosesTrials[key] && portable[key] !== undefined)
    .sort()
    .map((key) => [key, portable[key]]);
  return hashOf(JSON.stringify([configFile && inProject(configFile), chosen]));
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
  const own = runs.find(({ manifest }) => command in manifest.commands);
  // A quick look at one task, made in between, must not hide the run that this command left unfinished.
  if (own && (mode === "extend" || own.manifest.commands[command] === "unfinished")) return own;
  const related = runs.find((run) => run === own || grewInto(run.manifest, now));
  if (mode === "resume") return related !== own && related?.manifest.finished_at === null ? related : undefined;
  if (runs.length === 0)
    throw new InputError(`There is no run named "${now.name}" to extend. Leave out --extend to start one.`);
  return related ?? runs[0];
}

/** The sandbox of the run that this command is to go on with. */
export function sandboxSoFar(study: Study, mode: RunMode): string | undefined {
  if (mode === "fresh") return undefined;
  const command = commandOf(study);
  const runs = earlierRuns(study, mode).map(({ manifest }) => manifest);
  const own = runs.find(({ commands }) => command in commands);
  if (mode === "extend") return (own ?? runs[0])?.sandbox;
  return own?.commands[command] === "unfinished" ? own.sandbox : undefined;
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
