import { type Command, Option } from "commander";
import { type ReportOptions, report } from "../index.ts";
import { hasColor } from "./color.ts";
import { addGateFlags } from "./gate-flags.ts";

const EXAMPLES = `
Examples:
  connector-evals report jobs/my-run --baseline cli
  connector-evals report jobs/my-run --output report.html
  connector-evals report jobs/my-run --format md --against jobs/last-release --fail-under 90%
  connector-evals report jobs/my-run --baseline mcp --fail-if-worse --output junit.xml`;

export function addReportCommand(program: Command): void {
  const format = new Option("--format <format>", "default: by the ending of --output, else table");
  const command = program
    .command("report")
    .description("Say which connector works best, from finished trials")
    .argument("<dir...>", "a run, a Harbor job, or a folder of either; several are pooled")
    .addOption(format.choices(["table", "md", "csv", "json", "html", "junit"]))
    .option("--baseline <arm>", "the arm that the others are compared with (default: the run's)")
    .option("--output <file>", "write here, not to standard output");
  addGateFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (dirs: string[], options: ReportOptions): Promise<void> => {
      const terminal = { width: process.stdout.columns || 80, color: hasColor(process.stdout) };
      const { text, notes, exitCode } = await report(dirs, options, terminal);
      if (options.output === undefined) process.stdout.write(text);
      for (const line of notes) process.stderr.write(`${line}\n`);
      process.exitCode = exitCode;
    });
}
