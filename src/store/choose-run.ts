import { join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { subfolders } from "../base/folder.ts";
import type { Plan } from "../plan/plan.ts";
import { agentsWithModels } from "../plan/trials.ts";
import type { Study } from "../project/study.ts";
import { attempt } from "../project/validate.ts";
import { type Manifest, readManifest } from "../record/manifest.ts";
import { commandOf, findCommand, type RunCommand, readCommands } from "./command.ts";

export type RunMode = "resume" | "extend" | "fresh";

/** What a command is to do with the study's earlier runs. */
export interface ModeOptions {
  mode?: RunMode;
  rerun?: boolean;
}

/** Without `extend`, `rerun` after a finished run would pay for every trial again. */
export function modeOf({ mode, rerun }: ModeOptions): RunMode {
  return mode ?? (rerun ? "extend" : "resume");
}

export interface EarlierRun {
  dir: string;
  manifest: Manifest;
  commands: RunCommand[];
}

/** What a command plans, as far as that decides which run it goes on with. */
export interface Scope extends Pick<Manifest, "name" | "sandbox" | "arms" | "agents"> {
  tasks: string[];
}

export function scopeOf({ name, config }: Study, { arms, jobs }: Plan, sandbox: string): Scope {
  const tasks = jobs.flatMap((job) => job.tasks.map((task) => task.name));
  return { name, sandbox, arms, agents: agentsWithModels(config.agents), tasks };
}

/** Whether trials that this command does not plan still count in the run. */
export function isExtended({ commands }: EarlierRun, command: RunCommand, mode: RunMode): boolean {
  // A run that holds the commands of these flags and of others has been extended before, and stays so.
  return mode === "extend" || new Set(commands.map(({ selection }) => selection === command.selection)).size > 1;
}

/** The study's earlier runs, newest first. One that cannot be read is no reason to refuse a fresh run. */
export function earlierRuns({ project, config, name }: Study, mode: RunMode): EarlierRun[] {
  const jobsDir = resolve(project.root, config.jobs_dir);
  return subfolders(jobsDir)
    .filter((folder) => folder.startsWith(`${name}-`))
    .flatMap((folder) => {
      const dir = join(jobsDir, folder);
      const manifest = mode === "fresh" ? attempt([], () => readManifest(dir)) : readManifest(dir);
      if (manifest?.name !== name || !manifest.commands) return [];
      return [{ dir, manifest, commands: readCommands(manifest.commands) }];
    })
    .sort((a, b) => b.manifest.started_at.localeCompare(a.manifest.started_at));
}

/** The run that this command goes on with: its own, or else one that it only adds arms, tasks or agents to. */
export function runToContinue(
  runs: EarlierRun[],
  now: Scope,
  command: RunCommand,
  mode: RunMode,
): EarlierRun | undefined {
  if (mode === "fresh") return undefined;
  if (mode === "extend" && runs.length === 0)
    throw new InputError(`There is no run named "${now.name}" to extend. Leave out --extend to start one.`);
  const own = ownRun(runs, command, mode);
  if (own) return own;
  // Whatever came before the command's latest run has been replaced by that run.
  const latestOwn = runs.findIndex((run) => withSameFlags(run, command).length > 0);
  const smaller = runs.slice(0, latestOwn < 0 ? undefined : latestOwn).find((run) => grewInto(run.manifest, now));
  if (mode === "extend") return smaller ?? runs[0];
  return smaller?.manifest.finished_at === null ? smaller : undefined;
}

/** The sandbox of the run that this command is to go on with. */
export function sandboxSoFar(study: Study, mode: RunMode): string | undefined {
  if (mode === "fresh") return undefined;
  const runs = earlierRuns(study, mode);
  return (ownRun(runs, commandOf(study), mode) ?? (mode === "extend" ? runs[0] : undefined))?.manifest.sandbox;
}

/** The run that this very command left unfinished. Else the latest with its flags, if that may go on. */
function ownRun(runs: EarlierRun[], command: RunCommand, mode: RunMode): EarlierRun | undefined {
  const same = runs.find(({ commands }) => findCommand(commands, command));
  if (same && !findCommand(same.commands, command)?.finished) return same;
  const latest = runs.find((run) => withSameFlags(run, command).length > 0);
  if (latest === undefined || mode === "extend") return latest;
  return latest !== same && withSameFlags(latest, command).some(({ finished }) => !finished) ? latest : undefined;
}

function withSameFlags({ commands }: EarlierRun, command: RunCommand): RunCommand[] {
  return commands.filter(({ selection }) => selection === command.selection);
}

function grewInto(before: Manifest, now: Scope): boolean {
  const within = (part: string[], whole: string[]): boolean =>
    new Set([...part, ...whole]).size === new Set(whole).size;
  return (
    before.sandbox === now.sandbox &&
    within(before.arms, now.arms) &&
    within(before.agents, now.agents) &&
    within(Object.keys(before.hashes.tasks), now.tasks)
  );
}
