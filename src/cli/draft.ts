import type { Command } from "commander";
import type { DraftOptions } from "../draft/request.ts";
import { EXAMPLE_AGENT_FLAGS } from "../harnesses/example.ts";
import { dollars, repeated, whole } from "./study-flags.ts";

const EXAMPLES = `
Examples:
  connector-evals draft --app shop ${EXAMPLE_AGENT_FLAGS} --max-cost 5
  connector-evals draft configs/shop.yaml --app shop --connector cli --count 10`;

export function addDraftCommand(program: Command): void {
  program
    .command("draft")
    .description("have an agent explore an app and propose tasks, and write a suite of those that are proved")
    .argument("[config]", "a config to take the agent's settings and the sandbox from")
    .requiredOption("--app <name>", "the app")
    .option("-a, --agent <name>", "the agent that drafts", repeated)
    .option("-m, --model <name>", "its model, as provider/model", repeated)
    .option("--connector <name>", "the connector that it explores (default: mcp, or else the first)")
    .option("--count <n>", "how many tasks to ask for", whole(1), 20)
    .option("--out <file>", "the new suite (default: tasks/<app>-draft.yaml)")
    .option("--max-cost <usd>", "the budget of all the draft's trials together", dollars)
    .option("--allow-writes", "let the agent and its calls change the app")
    .option("--fresh", "start a new draft, even beside an unfinished one")
    .option("-e, --env <sandbox>", "auto, local or docker")
    .option("--env-file <file>", "read this in place of the project's .env")
    .option("-n, --n-concurrent <n>", "trials at once", whole(1))
    .addHelpText("after", EXAMPLES)
    .action(async (config: string | undefined, options: DraftOptions) =>
      (await import("./draft-action.ts")).draftAction(config, options),
    );
}
