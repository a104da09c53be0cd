import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { inspect } from "node:util";
import { EXIT, FatalError, InputError } from "../errors.ts";
import { materialize } from "../generate/materialize.ts";
import { EXAMPLE_AGENT_FLAGS } from "../harbor/agents/example.ts";
import { loadTrials } from "../meter/load.ts";
import { NONE } from "../plan/arms.ts";
import { planRun } from "../plan/plan.ts";
import { knownApps } from "../project/apps.ts";
import type { StudyFlags } from "../project/flags.ts";
import { readStudy } from "../project/study.ts";
import { shown } from "../project/text.ts";
import { checkGate, type Gate, gateCaveats } from "../report/gate.ts";
import { writeHtml } from "../report/html.ts";
import { summarize } from "../report/summary.ts";
import { renderTable } from "../report/table.ts";
import { asFatal } from "../run/disk.ts";
import { withRemoteTasks } from "../run/download.ts";
import type { RunEvent } from "../run/events.ts";
import { type Prepared, prepareRun } from "../run/prepare.ts";
import { executeRun, type RunResult } from "../run/run.ts";
import { counted } from "../strings.ts";
import { hasColor } from "./color.ts";
import { watchInterrupts } from "./interrupt.ts";
import { ownCommand } from "./next.ts";
import { type Output, openOutput } from "./output.ts";
import type { RunFlags } from "./run.ts";

export async function runAction(input: [string | undefined, StudyFlags], flags: RunFlags): Promise<void> {
  let output: Output | undefined;
  const say = (text: string): void => output?.progress.emit({ event: "message", text });
  const interrupts = watchInterrupts(say);
  const study = await withRemoteTasks(readStudy(...input), console.error);
  const prepared = await prepareRun(study, planRun(study));
  // A mistake in --against must show before the run is paid for.
  const against =
    flags.against === undefined
      ? undefined
      : (await loadTrials([flags.against], () => knownApps(study.project.root))).trials;
  output = await openOutput(prepared.redactions, flags.json === true);
  const { progress, redact } = output;
  for (const path of materialize(study.project, study.tasks).kept)
    say(`${shown(path)} was edited or hand-written, and is left as it is.`);

  const emit = (event: RunEvent): void => {
    if (event.event === "begin") interrupts.beGentle();
    progress.emit(event);
  };
  const result = await executeRun(prepared, {
    mode: flags.fresh ? "fresh" : flags.extend ? "extend" : "resume",
    progress: { ...progress, emit },
    confirm: async () => flags.yes === true || confirm(),
    interrupt: interrupts.signal,
  })
    .catch((error: unknown) => {
      throw withAdvice(error, redact, "Finished trials are kept, and the same command resumes.");
    })
    .finally(progress.close);
  await conclude(prepared, result, { failUnder: flags.failUnder, against }, output, {
    json: flags.json === true,
    interrupted: interrupts.signal.aborted,
  }).catch((error: unknown) => {
    throw withAdvice(
      asFatal(error),
      redact,
      `The trials are saved. For the report: ${ownCommand()} report ${shown(result.dir)}`,
    );
  });
  interrupts.leave();
}

function withAdvice(error: unknown, redact: Output["redact"], advice: string): Error {
  if (error instanceof InputError) return new InputError(redact(error.message));
  return new FatalError(`${redact(error instanceof FatalError ? error.message : inspect(error))}\n${advice}`);
}

async function conclude(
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
      `\nTo run a real agent, put ANTHROPIC_API_KEY in .env, and then:\n  ${ownCommand()} run ${shown(study.configFile)} ${EXAMPLE_AGENT_FLAGS}`,
    );
  }
  for (const note of notes) output.note(note);
}

async function confirm(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return true;
  const prompt = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  // Ctrl-D closes the prompt with no answer.
  const answer = await Promise.race([prompt.question("Start this run? [y/N] "), once(prompt, "close").then(() => "")]);
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}
