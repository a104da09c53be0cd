import { relative, resolve } from "node:path";
import { hashOf } from "../base/files.ts";
import type { StudyFlags } from "../project/flags.ts";
import type { Study } from "../project/study.ts";
import type { Manifest } from "../record/manifest.ts";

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

/**
 * What "the same command" means, followed by its attempts. An edit to the config keeps the first part, and a quick trial
 * with `-a oracle` does not.
 */
export function commandOf({ configFile, config, flags, project }: Study): string {
  const inProject = (path: string): string => relative(project.root, resolve(path));
  const portable = { ...flags, task: flags.task?.map(inProject) };
  const chosen = (Object.keys(choosesTrials) as (keyof StudyFlags)[])
    // Flags that were not given stay out, so that a later version's new flag does not change a stored run's command.
    .filter((key) => choosesTrials[key] && portable[key] !== undefined)
    .sort()
    .map((key) => [key, portable[key]]);
  const hash = hashOf(JSON.stringify([configFile && inProject(configFile), chosen]));
  return config.n_attempts === 1 ? hash : `${hash}x${config.n_attempts}`;
}

/** Whether two commands differ in their attempts at most. */
export function isAlike(one: string, other: string): boolean {
  return one.split("x")[0] === other.split("x")[0];
}

/** Those of a run's commands that `command` does not stand in for. A quick `-k 1` must not finish a `-k 5`. */
export function commandsBeside(command: string, { commands }: Manifest, extended: boolean): Manifest["commands"] {
  const attempts = (of: string): number => Number(of.split("x")[1] ?? 1);
  return Object.fromEntries(
    Object.entries(commands).filter(
      ([other]) => attempts(other) > attempts(command) || (extended && !isAlike(other, command)),
    ),
  );
}
