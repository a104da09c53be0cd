import { type Command, InvalidArgumentError } from "commander";
import { InputError } from "../base/errors.ts";
import type { StudyOptions } from "../project/flags.ts";

export interface WrittenFlags extends StudyOptions {
  path?: string[];
}

/** The flags that say what to run. They override the config, or stand in for it. */
export function addStudyFlags(command: Command): Command {
  return command
    .argument("[config]", "a config file")
    .option("-c, --config <file>", "the same")
    .option("--connector <name>", "an arm; repeat it for more", commaSeparated)
    .option("--app <name>", "an app for every task, in place of its own; repeatable", commaSeparated)
    .option("--apps-dir <dir>", "where the apps are")
    .option(
      "-a, --agent <name>",
      "a Harbor agent, such as claude-code, codex, opencode, oracle or nop; repeatable",
      commaSeparated,
    )
    .option("-m, --model <name>", "the model, as provider/model; repeatable", repeated)
    .option("-t, --task <dir>", "a task's folder, or a folder of tasks; repeatable", repeated)
    .option("-p, --path <dir>", "the same", repeated)
    .option("-d, --dataset <name>", "name@version from Harbor's registry, a git URL or a folder; repeatable", repeated)
    .option("--registry-path <file>", "a registry file for --dataset")
    .option("--task-name <glob>", "only these tasks; repeatable", repeated)
    .option("--exclude-task-name <glob>", "not these tasks; repeatable", repeated)
    .option("-e, --env <sandbox>", "auto, local, docker, or one of Harbor's cloud providers")
    .option("--env-file <file>", "read this in place of the project's .env")
    .option("-n, --n-concurrent <n>", "trials at once", whole(1));
}

/** Merges the two ways to name the config, and the two to name a task. */
export function studyOptions(argument: string | undefined, { config, path, task }: WrittenFlags): StudyOptions {
  if (argument !== undefined && config !== undefined)
    throw new InputError("Name the config once: as an argument, or with --config.");
  return { config: argument ?? config, task: path ? [...(task ?? []), ...path] : task };
}

export function whole(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
    return Number(text);
  };
}

export function dollars(text: string): number {
  const amount = Number(text.replace(/^\$/, ""));
  if (!(amount > 0 && Number.isFinite(amount)))
    throw new InvalidArgumentError("Give an amount in US dollars, such as 20 or 0.50.");
  return amount;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function commaSeparated(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((item) => item.trim())];
}
