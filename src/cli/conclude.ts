import { join } from "node:path";
import { EXIT } from "../base/errors.ts";
import { counted } from "../base/strings.ts";
import { shown } from "../base/text.ts";
import { EXAMPLE_AGENT_FLAGS } from "../harnesses/example.ts";
import { NONE } from "../plan/arms.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { checkGate, type Gate, gateCaveats } from "../report/gate.ts";
import { writeHtml } from "../report/html.ts";
import { summarize } from "../report/summary.ts";
import { renderTable } from "../report/table.ts";
import type { RunResult } from "../run/run.ts";
import { hasColor } from "./color.ts";
import { asWord, ownCommand } from "./next.ts";
import type { Output } from "./output.ts";

/** Writes the report of a run that has ended, prints it, and sets the exit code. */
export async function conclude(
  { study }: Prepared,
  { dir, manifest, trials, unfinished }: RunResult,
  gate: Gate,
  output: Output,
  { json, interrupted }: { json: boolean; interrupted: boolean },
): Promise<void> {
  const summary = summarize({
    trials,
    arms: manifest.arms,
    baseline: trials.some(({ arm }) => arm === manifest.baseline) ? manifest.baseline : undefined,
    skipped: manifest.skipped,
    historyCost: manifest.history_cost_usd,
    unfinished: manifest.finished_at === null ? [manifest.name] : [],
  });
  const report = join(dir, "report.html");
  await writeHtml(summary, report);
  const solved = trials.filter(
    ({ agent, connectors }) => agent === "oracle" && !Object.values(connectors).includes(NONE),
  );
  const wrong = solved.filter(({ outcome }) => outcome === "failed" || outcome === "escaped");
  const failures = [
    ...(wrong.length > 0
      ? [`${counted(wrong.length, "reference solution")} did not pass. See ${shown(wrong[0]?.dir ?? dir)}.`]
      : []),
    ...checkGate(trials, gate),
  ];
  const incomplete = unfinished > 0 && (interrupted ? EXIT.interrupted : EXIT.incomplete);
  process.exitCode = incomplete || (failures.length > 0 ? EXIT.gateFailed : EXIT.done);
  const notes = [
    ...gateCaveats(trials, gate),
    ...failures,
    ...(unfinished > 0
      ? [
          `${counted(unfinished, "trial")} ended in an error or did not run. The same command runs ${unfinished === 1 ? "it" : "them"}.`,
        ]
      : []),
  ];
  if (json) {
    output.result(
      JSON.stringify({
        event: "end",
        at: new Date().toISOString(),
        dir,
        report,
        unfinished,
        notes,
        exit_code: process.exitCode,
      }),
    );
    return;
  }
  output.result(renderTable(summary, { width: process.stdout.columns ?? 100, color: hasColor(process.stdout) }));
  output.result(`Report: ${shown(report)}`);
  if (solved.length === trials.length && study.configFile !== undefined && process.exitCode === EXIT.done) {
    output.result(
      `\nTo run a real agent, put ANTHROPIC_API_KEY in .env, and then:\n  ${ownCommand()} run ${asWord(shown(study.configFile))} ${EXAMPLE_AGENT_FLAGS}`,
    );
  }
  for (const note of notes) output.note(note);
}
