import { relative, resolve } from "node:path";
import { hashOf } from "../base/files.ts";
import type { StudyFlags } from "../project/flags.ts";
import type { Study } from "../project/study.ts";
import type { Manifest } from "../record/manifest.ts";

/** One `run` command that has worked on a run. */
export interface RunCommand {
  /** A hash of the config's path and the flags that choose trials. Editing the config leaves it as it is. */
  selection: string;
  attempts: number;
  finished: boolean;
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
  maxTrialCost: false,
  envFile: false,
} satisfies Record<keyof StudyFlags, boolean>;

export function commandOf({ configFile, config, flags, project }: Study): RunCommand {
  const inProject = (path: string): string => relative(project.root, resolve(path));
  const portable = { ...flags, task: flags.task?.map(inProject) };
  const chosen = (Object.keys(choosesTrials) as (keyof StudyFlags)[])
    // Flags that were not given stay out, so that a later version's new flag does not change a stored run's command.
    .filter((key) => choosesTrials[key] && portable[key] !== undefined)
    .sort()
    .map((key) => [key, portable[key]]);
  const selection = hashOf(JSON.stringify([configFile && inProject(configFile), chosen]));
  return { selection, attempts: config.n_attempts, finished: false };
}

/** run.json names a command `<selection>x<attempts>`, or with one attempt, `<selection>`. */
export function readCommands(stored: Manifest["commands"]): RunCommand[] {
  return Object.entries(stored).map(([key, state]) => {
    const [selection = "", attempts = 1] = key.split("x");
    return { selection, attempts: Number(attempts), finished: state === "finished" };
  });
}

export function storedCommands(commands: RunCommand[]): Manifest["commands"] {
  const key = ({ selection, attempts }: RunCommand): string =>
    attempts === 1 ? selection : `${selection}x${attempts}`;
  return Object.fromEntries(commands.map((command) => [key(command), command.finished ? "finished" : "unfinished"]));
}

export function findCommand(commands: RunCommand[], { selection, attempts }: RunCommand): RunCommand | undefined {
  return commands.find((other) => other.selection === selection && other.attempts === attempts);
}

/** Those with more attempts, which a quick `-k 1` must not finish, and when extending, those with other flags. */
export function commandsToKeep(earlier: RunCommand[], command: RunCommand, extended: boolean): RunCommand[] {
  return earlier.filter(
    ({ selection, attempts }) => attempts > command.attempts || (extended && selection !== command.selection),
  );
}
