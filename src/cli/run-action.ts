import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { EXIT, FatalError, ReportError } from "../base/errors.ts";
import { shown } from "../base/text.ts";
import { EXAMPLE_AGENT_FLAGS } from "../harnesses/example.ts";
import { jsonProgress } from "../progress/json.ts";
import { lineProgress } from "../progress/lines.ts";
import type { Progress } from "../record/events.ts";
import { gateLines } from "../report/gate/lines.ts";
import { renderTable } from "../report/table.ts";
import type { Conclusion } from "../run/conclude.ts";
import { regradeStudy } from "../run/regrade-study.ts";
import { type RunStudyOptions, runStudy, type StudyEvent } from "../run/run-study.ts";
import type { ModeOptions } from "../store/choose-run.ts";
import { hasColor } from "./color.ts";
import { isOneTerminal } from "./gate-flags.ts";
import { watchInterrupts } from "./interrupt.ts";
import { asWord, ownCommand, printNext } from "./next.ts";
import { plainText, printNote } from "./output.ts";
import type { RegradeFlags } from "./regrade.ts";
import type { RunFlags } from "./run.ts";

type Work = (watchers: Pick<RunStudyOptions, "onEvent" | "signal">) => Promise<Conclusion>;

export function runAction({ json, yes, ...options }: RunFlags & ModeOptions): Promise<void> {
  const work: Work = (watchers) => runStudy({ ...options, ...watchers, confirm: yes ? undefined : confirm });
  return showWork(work, json, options.config);
}

export function regradeAction({ json, ...options }: RegradeFlags): Promise<void> {
  return showWork((watchers) => regradeStudy({ ...options, ...watchers }), json, undefined);
}

/** `config` is for the advice on what to run next. */
async function showWork(work: Work, json: boolean | undefined, config: string | undefined): Promise<void> {
  const progress = json ? jsonProgress(console.log) : await readableProgress();
  const interrupts = watchInterrupts((text) => progress.emit({ event: "message", text }));
  const onEvent = (event: StudyEvent): void => {
    if (event.event === "begin") interrupts.allowTeardown();
    if (event.event === "download") console.error(event.text);
    else progress.emit(event);
  };
  const result = await work({ onEvent, signal: interrupts.signal })
    .catch((error: unknown) => {
      if (!(error instanceof ReportError)) throw error;
      throw new FatalError(`${error.message} For the report: ${ownCommand()} report ${asWord(shown(error.dir))}`);
    })
    .finally(progress.close);
  const { dir, report, unfinished, notes, exitCode } = result;
  const end = { event: "end", at: new Date().toISOString(), dir, report, unfinished, notes, exit_code: exitCode };
  process.exitCode = exitCode;
  if (json) console.log(JSON.stringify(end));
  else printResult(result, config);
  interrupts.exitIfInterrupted();
}

async function readableProgress(): Promise<Progress> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return lineProgress(printNote);
  return (await import("../progress/live.ts")).liveProgress(stderr, hasColor(stderr), plainText);
}

async function confirm(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return true;
  const prompt = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  // Ctrl-D closes the prompt with no answer.
  const answer = await Promise.race([prompt.question("Start this run? [y/N] "), once(prompt, "close").then(() => "")]);
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}

function printResult(
  { summary, report, notes, exitCode, onlySolutions }: Conclusion,
  config: string | undefined,
): void {
  console.log(renderTable(summary, { width: process.stdout.columns ?? 100, color: hasColor(process.stdout) }));
  console.log(`Report: ${shown(report)}`);
  if (onlySolutions && config !== undefined && exitCode === EXIT.done) {
    const command = `run ${asWord(shown(resolve(config)))} ${EXAMPLE_AGENT_FLAGS}`;
    printNext("To run a real agent, put ANTHROPIC_API_KEY in .env, and then", command);
  }
  const inTable = isOneTerminal() ? gateLines(summary) : [];
  for (const note of notes) if (!inTable.includes(note)) printNote(note);
}
