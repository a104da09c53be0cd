import type { Command } from "commander";
import { addStudyFlags, dollars, studyOptions, type WrittenFlags } from "./study-flags.ts";

export interface RegradeFlags extends WrittenFlags {
  dryRun?: boolean;
  json?: boolean;
}

export function addRegradeCommand(program: Command): void {
  addStudyFlags(program.command("regrade").description("grade the latest run again with today's checks; no agent runs"))
    .option("--max-cost <usd>", "the run's budget, which holds for its judges too", dollars)
    .option("--job-name <name>", "starts the name of the run's folder")
    .option("-o, --jobs-dir <dir>", "where runs are kept")
    .option("--dry-run", "show what would be regraded, and why; start and write nothing")
    .option("--json", "print that, or the events, as JSON")
    .addHelpText("after", "\nExample:\n  connector-evals regrade configs/demo.yaml")
    .action(async (config: string | undefined, written: RegradeFlags) => {
      const flags = { ...written, ...studyOptions(config, written) };
      if (!flags.dryRun) return (await import("./run-action.ts")).regradeAction(flags);
      const { text, ...data } = await (await import("../run/regrade-study.ts")).previewRegrade(flags);
      console.log(flags.json ? JSON.stringify(data, null, 2) : text);
    });
}
