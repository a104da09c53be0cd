import { join } from "node:path";
import { EXIT } from "../base/errors.ts";
import { counted } from "../base/strings.ts";
import { shown } from "../base/text.ts";
import { NONE } from "../plan/arms.ts";
import { checkGate, type Gate, gateCaveats } from "../report/gate.ts";
import { writeHtml } from "../report/html.ts";
import type { Summary } from "../report/model.ts";
import { summarize } from "../report/summary.ts";
import type { RunResult } from "./run.ts";

export interface Conclusion {
  /** The run's folder. */
  dir: string;
  /** The path of its HTML report. */
  report: string;
  summary: Summary;
  /** Planned trials that ended in an error or did not run. */
  unfinished: number;
  /** What the gates found, and what is left to do. */
  notes: string[];
  /** What the `run` command exits with. */
  exitCode: number;
  /** Whether every trial ran a task's reference solution, so that no agent was tried. */
  onlySolutions: boolean;
}

/** Writes the report of a run that has ended, and judges it. */
export async function conclude(
  { dir, manifest, trials, unfinished }: RunResult,
  gate: Gate,
  interrupted: boolean,
): Promise<Conclusion> {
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
  const exitCode = incomplete || (failures.length > 0 ? EXIT.gateFailed : EXIT.done);
  const notes = [
    ...gateCaveats(trials, gate),
    ...failures,
    ...(unfinished > 0
      ? [
          `${counted(unfinished, "trial")} ended in an error or did not run. The same command runs ${unfinished === 1 ? "it" : "them"}.`,
        ]
      : []),
  ];
  return { dir, report, summary, unfinished, notes, exitCode, onlySolutions: solved.length === trials.length };
}
