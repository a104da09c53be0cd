import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { inspect } from "node:util";
import { FatalError, InputError } from "../base/errors.ts";
import { shown } from "../base/text.ts";
import { loadTrials } from "../meter/load.ts";
import { planRun } from "../plan/plan.ts";
import { withRemoteTasks } from "../prepare/download.ts";
import { materializeRun, prepareRun } from "../prepare/prepare.ts";
import { knownApps } from "../project/apps.ts";
import type { StudyFlags } from "../project/flags.ts";
import { readStudy } from "../project/study.ts";
import type { RunEvent } from "../record/events.ts";
import { executeRun } from "../run/run.ts";
import { asFatal } from "../store/disk.ts";
import { conclude } from "./conclude.ts";
import { watchInterrupts } from "./interrupt.ts";
import { asWord, ownCommand } from "./next.ts";
import { type Output, openOutput } from "./output.ts";
import type { RunFlags } from "./run.ts";

export async function runAction(input: [string | undefined, StudyFlags], flags: RunFlags): Promise<void> {
  let output: Output | undefined;
  const say = (text: string): void => output?.progress.emit({ event: "message", text });
  const interrupts = watchInterrupts(say);
  const study = await withRemoteTasks(readStudy(...input), console.error);
  const mode = flags.fresh ? "fresh" : flags.extend ? "extend" : "resume";
  const checked = await prepareRun(study, planRun(study), mode);
  // A mistake in --against must show before the run is paid for.
  const against =
    flags.against === undefined
      ? undefined
      : (await loadTrials([flags.against], () => knownApps(study.project.root))).trials;
  const { prepared, kept } = materializeRun(checked);
  output = await openOutput(prepared.redactions, flags.json === true);
  const { progress, redact } = output;
  for (const path of kept) say(`${shown(path)} was edited or hand-written, and is left as it is.`);

  const emit = (event: RunEvent): void => {
    if (event.event === "begin") interrupts.beGentle();
    progress.emit(event);
  };
  const result = await executeRun(prepared, {
    mode,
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
      `The trials are saved. For the report: ${ownCommand()} report ${asWord(shown(result.dir))}`,
    );
  });
  interrupts.leave();
}

function withAdvice(error: unknown, redact: Output["redact"], advice: string): Error {
  if (error instanceof InputError) return new InputError(redact(error.message));
  return new FatalError(`${redact(error instanceof FatalError ? error.message : inspect(error))}\n${advice}`);
}

async function confirm(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return true;
  const prompt = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  // Ctrl-D closes the prompt with no answer.
  const answer = await Promise.race([prompt.question("Start this run? [y/N] "), once(prompt, "close").then(() => "")]);
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}
