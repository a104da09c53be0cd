import type { Command } from "commander";
import type { StudyFlags } from "../project/flags.ts";
import { commaSeparated, repeated, whole } from "./study-flags.ts";

export interface CheckFlags extends StudyFlags {
  tasks?: boolean;
  json?: boolean;
}

const EXAMPLES = `
Examples:
  connector-evals check
  connector-evals check --app shop
  connector-evals check configs/demo.yaml --tasks`;

export function addCheckCommand(program: Command): void {
  program
    .command("check")
    .description("check the machine, the files and each connector, without spending a model's token")
    .argument("[config]", "check what this config needs (default: the whole project)")
    .option("--tasks", "also prove each task sound in each arm, by running its solution")
    .option("-t, --task <dir>", "the same, for this task alone; repeatable", repeated)
    .option("--app <name>", "try only this app; repeatable", commaSeparated)
    .option("--connector <name>", "try only this connector; repeatable", commaSeparated)
    .option("-a, --agent <name>", "check this agent in place of the config's; repeatable", commaSeparated)
    .option("-m, --model <name>", "and this model's key; repeatable", repeated)
    .option("-e, --env <sandbox>", "auto, local, docker, or one of Harbor's cloud providers")
    .option("--env-file <file>", "read this in place of the project's .env")
    .option("-n, --n-concurrent <n>", "trials at once", whole(1))
    .option("--json", "print the findings as JSON")
    .addHelpText("after", EXAMPLES)
    .action(async (config: string | undefined, flags: CheckFlags) =>
      (await import("./check-action.ts")).checkAction(config, flags),
    );
}
