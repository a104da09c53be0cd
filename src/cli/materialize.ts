import type { Command } from "commander";

export function addMaterializeCommand(program: Command): void {
  program
    .command("materialize")
    .description("write the tasks' environment/ folders: the base image and the wrappers")
    .argument("[paths...]", "tasks, folders of tasks, or configs (default: all tasks)")
    .option("--apps-dir <dir>", "where the apps are")
    .addHelpText("after", "\nExample:\n  connector-evals materialize tasks/demo-lookup")
    .action(async (paths: string[], flags: { appsDir?: string }) =>
      (await import("./materialize-action.ts")).materializeAction(paths, flags),
    );
}
