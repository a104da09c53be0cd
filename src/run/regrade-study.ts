import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { shown } from "../base/text.ts";
import { NO_APPS_ARM } from "../plan/arms.ts";
import { planRun } from "../plan/plan.ts";
import { withRemoteTasks } from "../prepare/download.ts";
import { type Prepared, prepareRun } from "../prepare/prepare.ts";
import type { WorkPreview } from "../prepare/preview-work.ts";
import type { StudyOptions } from "../project/flags.ts";
import { readStudy, type Study } from "../project/study.ts";
import { type EarlierRun, earlierRuns } from "../store/choose-run.ts";
import { commandOf } from "../store/command.ts";
import { describeWork, summarizeWork } from "../store/describe-work.ts";
import { readTrials } from "../store/store.ts";
import { planRegrading } from "../store/work.ts";
import type { Conclusion } from "./conclude.ts";
import { executeRegrade } from "./regrade.ts";
import { carryOut, type RunStudyOptions } from "./run-study.ts";

export type RegradeOptions = StudyOptions & Pick<RunStudyOptions, "onEvent" | "signal">;

const byConnectors = z.object({ connectors: z.array(z.string()) });

/** Grades a study's latest run again with today's checks. It never runs an agent. */
export async function regradeStudy(options: RegradeOptions): Promise<Conclusion> {
  const { run, study } = studyOfLatestRun(options);
  const complete = await withRemoteTasks(study, (text) => options.onEvent?.({ event: "download", text }));
  const checked = await prepareRun(complete, planRun(complete));
  return carryOut(checked, options, {}, (prepared: Prepared, control) => executeRegrade(prepared, run.dir, control));
}

/** What `regradeStudy` would do. It starts and writes nothing. */
export async function previewRegrade(options: RegradeOptions): Promise<{ work: WorkPreview; text: string }> {
  const { run, study } = studyOfLatestRun(options);
  const { trials } = await prepareRun(study, planRun(study));
  const work = { dir: run.dir, ...summarizeWork(planRegrading(trials, readTrials(run.dir).trials)) };
  return { work, text: describeWork(`Regrading ${shown(run.dir)}`, work).join("\n") };
}

/** Its only agent is `nop`, so no model's key is needed, and the run's own agents need not be named again. */
function studyOfLatestRun({ config, onEvent: _, signal: __, ...flags }: RegradeOptions): {
  run: EarlierRun;
  study: Study;
} {
  const written = readStudy(config, flags);
  const runs = earlierRuns(written, "extend");
  const { selection } = commandOf(written);
  const named = (flags.agent ?? flags.model) && runs.find((run) => run.commands.some((c) => c.selection === selection));
  const run = named ?? runs[0];
  if (run === undefined)
    throw new InputError(`There is no run named "${written.name}" to regrade. Start one with \`run\`.`);

  const { arms, sandbox, config: stored } = run.manifest;
  const armsAreConnectors = written.config.arms === undefined && byConnectors.safeParse(stored).success;
  const connector = flags.connector ?? (armsAreConnectors ? arms.filter((arm) => arm !== NO_APPS_ARM) : []);
  const study = readStudy(config, { ...flags, env: sandbox, ...(connector.length > 0 && { connector }) });
  const keys = study.config.agents.flatMap((agent) => agent.model_api_key_name ?? []);
  const settings = { agents: [{ name: "nop" }], n_attempts: 1, secrets: [...study.config.secrets, ...keys] };
  return { run, study: { ...study, config: { ...study.config, ...settings } } };
}
