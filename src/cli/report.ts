import { type Command, Option } from "commander";
import { FORMATS } from "../report/formats.ts";
import type { ReportOptions } from "../report/report.ts";
import { hasColor } from "./color.ts";
import { addGateFlags, isOneTerminal } from "./gate-flags.ts";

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
    .addOption(format.choices(FORMATS))
    .option("--baseline <arm>", "the arm that the others are compared with (default: the run's)")
    .option("--output <file>", "write here, not to standard output");
  addGateFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (dirs: string[], options: ReportOptions): Promise<void> => {
      const terminal = { width: process.stdout.columns || 80, color: hasColor(process.stdout) };
      const { makeReport } = await import("../report/report.ts");
      const { text, notes, exitCode } = await makeReport(dirs, options, terminal);
      if (options.output === undefined) process.stdout.write(text);
      const opensWithGate = options.output === undefined && ["table", "md"].includes(options.format ?? "table");
      for (const line of opensWithGate && isOneTerminal() ? [] : notes) process.stderr.write(`${line}\n`);
      process.exitCode = exitCode;
    });
}
