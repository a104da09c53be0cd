import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { send } from "./client.ts";
import { type Api, parametersOf } from "./operation.ts";

/** Runs the app's CLI: `login`, and a command for each operation. $<NAME>_API_URL moves it to another address. */
export function runCli(api: Api, examples: string[]): void {
  const tokenFile = join(homedir(), ".config", api.name, "token");
  const address = process.env[`${api.name.toUpperCase()}_API_URL`] ?? `https://api.${api.domain}`;
  const program = new Command(api.name)
    .description(`${api.description}\nResults are JSON on standard output. A failure exits with 1.`)
    .showHelpAfterError("Add --help for usage.")
    .addHelpText("after", ["\nExamples:", ...examples].join("\n  "));

  for (const [name, operation] of Object.entries(api.operations)) {
    const command = program.command(name.replaceAll("_", "-")).description(operation.description);
    for (const [flag, parameter] of Object.entries(parametersOf(operation))) {
      const flags = `--${flag} <${parameter.enum?.join("|") ?? parameter.type}>`;
      if (operation.required?.[flag]) command.requiredOption(flags, `${parameter.description} Required.`);
      else command.option(flags, parameter.description);
    }
    command.action(async (input: Record<string, string>) => {
      if (!existsSync(tokenFile)) throw new Error(`Not logged in. Run: ${api.name} login < token.txt`);
      console.log(JSON.stringify(await send(address, readFileSync(tokenFile, "utf8"), operation, input)));
    });
  }

  program
    .command("login")
    .description("Save the token that is on standard input.")
    .action(() => {
      const token = readFileSync(0, "utf8").trim();
      if (!token) throw new Error("There is no token on standard input.");
      mkdirSync(dirname(tokenFile), { recursive: true });
      writeFileSync(tokenFile, token, { mode: 0o600 });
    });

  program.parseAsync().catch((error: Error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  });
}
