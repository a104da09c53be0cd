import { basename, dirname, join } from "node:path";
import { subfolders } from "../base/folder.ts";
import { counted } from "../base/strings.ts";
import { shown } from "../base/text.ts";
import { findShortfall } from "../meter/shortfall.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { type Manifest, readManifest, writeManifest } from "../record/manifest.ts";
import { isGradingError, type StoredTrial } from "../record/record.ts";
import { createRedactor } from "../secrets/redactor.ts";
import { describeWork, summarizeWork } from "../store/describe-work.ts";
import { asFatal } from "../store/disk.ts";
import { markGrades, recoverGrades } from "../store/grades.ts";
import { setStale, staleJobs, writeJobResults } from "../store/job-files.ts";
import { costOf, readHistory, readTrials, recoverIncoming } from "../store/store.ts";
import { planRegrading } from "../store/work.ts";
import { remeter } from "../trial/remeter.ts";
import { lockRun } from "./open-run.ts";
import { labelOf, regradePending } from "./regrade-pending.ts";
import type { RunControl, RunResult } from "./run.ts";
import { withServices } from "./services.ts";

/** Runs the verifier again where the checks have changed, and the meter everywhere else. */
export async function executeRegrade(prepared: Prepared, dir: string, control: RunControl): Promise<RunResult> {
  const release = lockRun(dir);
  try {
    return await regradeAndSave(prepared, dir, control);
  } catch (error) {
    throw asFatal(error);
  } finally {
    release();
  }
}

async function regradeAndSave(
  prepared: Prepared,
  dir: string,
  { progress, interrupt }: RunControl,
): Promise<RunResult> {
  const say = (text: string): void => progress.emit({ event: "message", text });
  const before = readManifest(dir) as Manifest;
  recoverGrades(dir);
  recoverIncoming(dir);
  const { trials } = readTrials(dir);
  const hadErrors = trials.some(({ error }) => error);
  const work = planRegrading(prepared.trials, trials);
  for (const line of describeWork(`Regrading ${shown(dir)}`, summarizeWork(work))) say(line);
  if (work.extra.length > 0) {
    const left = counted(work.extra.length, "trial");
    say(`Leaving out ${left} of other tasks or arms. To take them in, give the flags that the run was given.`);
  }
  markGrades(work);

  const tasks = new Map(prepared.trials.map(({ task }) => [task.name, task]));
  const redactor = createRedactor(prepared.redactions);
  let changed = 0;
  for (const trial of work.reused) {
    const task = tasks.get(trial.task);
    if (task && (await remeter(dir, trial, task, redactor))) changed++;
  }
  if (changed > 0) say(`The meter reads ${counted(changed, "trial")} in another way now.`);

  setStale(
    dir,
    work.regrades.map(({ stored }) => basename(dirname(stored.dir))),
  );
  if (staleJobs(dir).length > 0) {
    await withServices(prepared, { interrupt, say }, async (services) => {
      const spent_usd = costOf([...trials, ...readHistory(dir)]);
      services.spend.note("earlier commands", spent_usd);
      const pending = work.regrades.map(({ stored }) => labelOf(stored));
      progress.emit({ event: "begin", dir, arms: before.arms, pending, reused: work.reused, spent_usd });
      await regradePending({ services, dir, work, runsAgain: () => false, progress });
      await writeJobResults(services.bridge, dir, prepared.plan.jobs);
    });
  }

  const history = readHistory(dir);
  const missing = missingFrom(dir, before, trials);
  const isMended = hadErrors && missing.length === 0 && !trials.some(({ error }) => error);
  const manifest = { ...(isMended ? finished(before) : before), history_cost_usd: costOf(history) };
  writeManifest(dir, manifest);
  const unfinished = trials.filter(({ error }) => isGradingError(error)).length;
  return { dir, manifest, trials, history, unfinished, missing };
}

function missingFrom(dir: string, manifest: Manifest, trials: StoredTrial[]): RunResult["missing"] {
  const jobs = subfolders(dir).map((job) => join(dir, job));
  return findShortfall(jobs, trials, [{ ...manifest, dir, tasks: Object.keys(manifest.hashes.tasks) }]).missing;
}

function finished(manifest: Manifest): Manifest {
  const commands = Object.fromEntries(Object.keys(manifest.commands).map((key) => [key, "finished" as const]));
  return { ...manifest, commands, finished_at: manifest.finished_at ?? new Date().toISOString() };
}
