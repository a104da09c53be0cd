import type { Progress } from "../record/events.ts";
import type { StoredTrial } from "../record/record.ts";
import { needRoom } from "../store/disk.ts";
import { errorsLast, keyOf, type Reuse } from "../store/reuse.ts";
import { moveTrial, recoverIncoming, rewriteRecord } from "../store/store.ts";
import type { Services } from "../trial/context.ts";
import { keyNotice } from "../trial/model-access.ts";
import { runTrial } from "../trial/run-trial.ts";
import type { Prices } from "./budget.ts";
import { asOutage, watchForOutage } from "./outage.ts";
import { BUDGET_SPENT, schedule } from "./scheduler.ts";

interface Pending {
  services: Services;
  dir: string;
  reuse: Reuse;
  /** The trials that count. It is kept up to date. */
  trials: Set<StoredTrial>;
  budget: number | undefined;
  prices: Prices;
  progress: Progress;
}

/** Runs what the run lacks, and moves each trial into its job as it ends. */
export async function runPending({ services, dir, reuse, trials, budget, prices, progress }: Pending): Promise<void> {
  const { study, say } = services;
  const notice = keyNotice(services, reuse.pending);
  if (notice !== undefined) say(notice);
  const outage = watchForOutage(
    reuse.pending.map(({ label }) => label),
    [...trials],
  );
  const heldBack = await schedule({
    trials: errorsLast(reuse),
    concurrency: study.config.n_concurrent_trials,
    retries: study.config.max_retries,
    budget,
    prices,
    signal: services.interrupt,
    say,
    haltedBy: () => (services.spend.hasCutOff ? BUDGET_SPENT : outage.reason()),
    async run(planned, again) {
      const key = keyOf(planned);
      for (const folder of [dir, services.staging]) needRoom(folder);
      progress.emit({ event: "phase", key, label: planned.label, phase: "setup" });
      const trial = await runTrial(planned, services, dir, (phase) =>
        progress.emit({ event: "phase", key, label: planned.label, phase }),
      );
      const interrupted = trial.error?.cause === "interrupted";
      if (!interrupted) {
        for (const replaced of reuse.errored.get(key) ?? []) {
          moveTrial(dir, replaced.dir, "retried");
          trials.delete(replaced);
        }
        // An error stays in its job until its successor is there, so that an interrupt cannot hide it.
        reuse.errored.set(key, [trial]);
        trials.add(trial);
      }
      trial.dir = moveTrial(dir, trial.dir, interrupted ? "interrupted" : undefined);
      outage.note(trial);
      progress.emit({ event: "trial", key, trial, retrying: again(trial) });
      services.bridge.throwIfDead();
      return trial;
    },
  }).finally(() => {
    for (const failure of outage.lost()) rewriteRecord(Object.assign(failure, asOutage(failure)));
  });
  recoverIncoming(dir);
  if (heldBack !== undefined) say(heldBack);
}
