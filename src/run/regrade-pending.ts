import pLimit from "p-limit";
import { allEnded } from "../base/collections.ts";
import type { Progress } from "../record/events.ts";
import type { TrialLabel } from "../record/record.ts";
import { needRoom } from "../store/disk.ts";
import { markGrades } from "../store/grades.ts";
import { keyOf } from "../store/reuse.ts";
import { recoverIncoming } from "../store/store.ts";
import { giveUp, type Regrade, type Work } from "../store/work.ts";
import type { Services } from "../trial/context.ts";
import { regradeTrial } from "../trial/regrade-trial.ts";
import { BUDGET_SPENT } from "./scheduler.ts";

interface Regrading {
  services: Services;
  dir: string;
  work: Work;
  /** Whether a trial that turns out not to be regradable is added to those to run. */
  runsAgain(label: TrialLabel): boolean;
  progress: Progress;
}

/** Runs the verifier alone for each trial that needs it, and updates that trial. Resolves to what the judges cost. */
export async function regradePending({ services, dir, work, runsAgain, progress }: Regrading): Promise<number> {
  let spent = 0;
  let failed = false;
  const one = async (regrade: Regrade): Promise<void> => {
    if (failed || services.interrupt.aborted || services.spend.hasCutOff) return;
    const { stored } = regrade;
    const [key, was] = [keyOf(stored), stored.outcome];
    for (const folder of [dir, services.staging]) needRoom(folder);
    progress.emit({ event: "phase", key, label: labelOf(stored), phase: "verifier" });
    const { record, obstacle, cost } = await regradeTrial(regrade, services, dir);
    spent += cost;
    if (record) Object.assign(stored, { stale_grade: undefined }, record);
    const retrying = obstacle !== undefined && runsAgain(stored);
    if (obstacle !== undefined) {
      giveUp(work, regrade, obstacle, retrying);
      markGrades({ reused: [], regrades: [], ungradable: work.ungradable.slice(-1) });
    }
    const regraded = { done: record !== undefined, was, cost_usd: cost };
    progress.emit({ event: "trial", key, trial: stored, retrying, regraded });
    services.bridge.throwIfDead();
  };
  const limit = pLimit(services.study.config.n_concurrent_trials);
  const fail = (error: unknown): never => {
    failed = true;
    throw error;
  };
  await allEnded(work.regrades.map((regrade) => limit(() => one(regrade).catch(fail))));
  recoverIncoming(dir);
  if (services.spend.hasCutOff && work.pending.length === 0) services.say(BUDGET_SPENT);
  return spent;
}

export function labelOf({ task, arm, agent, model, connectors }: TrialLabel): TrialLabel {
  return { task, arm, agent, model, connectors };
}
