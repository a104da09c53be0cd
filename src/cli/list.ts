import type { Command } from "commander";

export function addListCommand(program: Command): void {
  program
    .command("list")
    .description("show the project's apps and connectors, tasks and configs, and the tokens that are missing")
    .option("--env-file <file>", "read this in place of the project's .env")
    .option("--json", "print it as JSON")
    .addHelpText("after", "\nExample:\n  connector-evals list")
    .action(async (flags: { envFile?: string; json?: boolean }) =>
      (await import("./list-action.ts")).listAction(flags),
    );
}
