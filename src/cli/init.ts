import type { Command } from "commander";

export function addInitCommand(program: Command): void {
  program
    .command("init")
    .description("make a project, with a demo that needs no key")
    .argument("[dir]", "its folder; files that are there already are kept", ".")
    .addHelpText("after", "\nExample:\n  connector-evals init my-study")
    .action(async (dir: string) => (await import("./init-action.ts")).initAction(dir));
}
