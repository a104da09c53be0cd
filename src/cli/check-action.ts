import { EXIT, InputError, throwIfAny } from "../base/errors.ts";
import { check } from "../check/check.ts";
import { describeFindings, exitCodeOf } from "../check/describe.ts";
import { surveyConfig, surveyProject, unknownNames } from "../check/survey.ts";
import { planRun } from "../plan/plan.ts";
import { redactionsOf } from "../prepare/redactions.ts";
import { createRedactor } from "../secrets/redactor.ts";
import type { CheckFlags } from "./check.ts";
import { watchInterrupts } from "./interrupt.ts";
import { printNote, renderBlocks } from "./output.ts";

export async function checkAction(config: string | undefined, given: CheckFlags): Promise<void> {
  const { app, connector, tasks, json, ...flags } = given;
  if (config === undefined && (flags.agent ?? flags.model))
    throw new InputError("--agent and --model override a config's. Name the config too.");
  const interrupts = watchInterrupts(console.error);
  const survey = config === undefined ? surveyProject(flags, !app && !flags.task) : await surveyConfig(config, flags);
  const { study } = survey;
  throwIfAny(unknownNames(study, app, connector));
  const redact = createRedactor(redactionsOf(study, survey.plan ?? planRun(study))).text;
  const apps = app ?? (flags.task && !config ? study.tasks.flatMap((task) => task.apps ?? []) : undefined);
  const named = flags.task !== undefined;
  const findings = await check(
    survey,
    { apps, connectors: connector, tasks: tasks === true || named, named },
    { interrupt: interrupts.signal, say: (text) => printNote(redact(text)), begin: interrupts.allowTeardown },
  );
  process.exitCode = interrupts.signal.aborted ? EXIT.interrupted : exitCodeOf(findings, apps !== undefined);
  console.log(redact(json ? JSON.stringify(findings, null, 2) : renderBlocks(describeFindings(findings))));
  interrupts.exitIfInterrupted();
}
