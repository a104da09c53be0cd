import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/errors.ts";
import { removeFolder } from "../base/staging.ts";
import { RECORD_FILE, type StoredTrial } from "../record/record.ts";
import { costOf } from "../store/store.ts";
import type { TrialContext } from "./context.ts";

/** The wait doubles from the first to the longest, and keeps large logs from taking over a 20th of the time. */
const WAIT = { firstMs: 2000, longestMs: 15_000, timesLastSave: 20 };

interface Checkpoints {
  /** For when money starts to be spent. It is safe to call twice. */
  begin(): void;
  end(): Promise<void>;
  /** Adds the latest checkpoint's files that the trial's private folder lacks, as when its sandbox or Harbor died. */
  fillIn(): void;
}

/**
 * Saves a running trial under `folder` again and again, so that a kill loses neither its logs nor its cost. This
 * process scrubs them, since a later one may not know a token that has been rotated.
 */
export function openCheckpoints(
  { services, name, dir, warnings }: TrialContext,
  folder: string,
  scrubAndRecord: (source: string, target: string) => Promise<StoredTrial>,
): Checkpoints {
  const ended = new AbortController();
  const signal = ended.signal;
  let latest: StoredTrial | undefined;
  let writing: Promise<void> | undefined;
  let begun = false;
  let warned = false;

  // A save that fails must not cost the trial.
  const warn = (error: unknown): undefined => {
    if (warned || signal.aborted) return;
    warned = true;
    warnings.push(
      `A save of the running trial failed, so a kill could have lost its logs and cost: ${messageOf(error)}`,
    );
  };
  const write = async (raw: string, target: string): Promise<void> => {
    const saved = await scrubAndRecord(raw, target).catch(warn);
    // A cost that falls means that the logs could not be read this time.
    const better = saved !== undefined && costOf([saved]) >= costOf(latest ? [latest] : []);
    const spare = better ? latest?.dir : target;
    if (better) latest = saved;
    if (spare !== undefined) removeFolder(spare);
  };
  const save = async (count: number): Promise<void> => {
    const raw = `${dir}.${count}`;
    try {
      const copy = await services.bridge.call("snapshotTrial", { name, target: raw }, signal);
      if (copy?.failure) warn(copy.failure);
      if (copy && !signal.aborted) writing = write(raw, join(folder, String(count)));
      await writing;
    } finally {
      // After an abort a download may still be writing there, so the folder stays until the run ends.
      if (!signal.aborted) removeFolder(raw);
    }
  };
  const loop = async (): Promise<void> => {
    for (let count = 0, took = 0; ; count++) {
      const wait = Math.max(Math.min(WAIT.firstMs * 2 ** count, WAIT.longestMs), took * WAIT.timesLastSave);
      await sleep(wait, undefined, { signal });
      const began = performance.now();
      await save(count).catch(warn);
      took = performance.now() - began;
    }
  };
  return {
    begin() {
      if (!begun) loop().catch(() => {});
      begun = true;
    },
    async end() {
      ended.abort();
      // Harbor may be hung, so only our own part is waited for.
      await writing?.catch(() => {});
    },
    fillIn() {
      if (latest !== undefined)
        cpSync(latest.dir, dir, { recursive: true, force: false, filter: (path) => basename(path) !== RECORD_FILE });
    },
  };
}
