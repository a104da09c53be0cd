import { existsSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cachePath } from "../base/cache.ts";

/** How long after its process died a lock is taken over. */
const STALE_MS = 6000;

/**
 * The cache's folder for `key`, which `build` fills the first time. Each attempt has a folder of its own, and a symlink
 * points to the one that finished, so an installer that outlives a killed run cannot spoil the next attempt.
 */
export async function buildOnce(
  key: string,
  build: (dir: string) => Promise<void>,
  onWait?: () => void,
): Promise<string> {
  const home = cachePath("toolbox", key);
  const ready = join(home, "ready");
  let waiting = false;
  while (!existsSync(ready)) {
    await mkdir(home, { recursive: true });
    const lock = await tryLock(home);
    if (lock === undefined) {
      if (!waiting) onWait?.();
      waiting = true;
      await sleep(100);
      continue;
    }
    try {
      if (existsSync(ready)) break;
      await removeAttempts(home);
      const attempt = await mkdtemp(join(home, "build-"));
      await build(attempt);
      if (lock.held()) await symlink(basename(attempt), ready);
    } catch (error) {
      // A process that stalled and lost its lock has lost its folder too. It uses the result of the one that took over.
      if (lock.held()) throw error;
    } finally {
      await lock.release();
    }
  }
  return realpathSync(ready);
}

export interface Lock {
  held(): boolean;
  release(): Promise<void>;
}

export async function tryLock(path: string): Promise<Lock | undefined> {
  // Loading it adds signal listeners for good, which a run that takes no lock should not leave in its process.
  const { default: lockfile } = await import("proper-lockfile");
  let held = true;
  const onCompromised = (): void => {
    held = false;
  };
  try {
    const release = await lockfile.lock(path, { stale: STALE_MS, update: 1000, onCompromised });
    return { held: () => held, release: async () => (held ? release() : undefined) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOCKED") return undefined;
    throw error;
  }
}

/** One that is still being written to may resist, and is only wasted space. */
async function removeAttempts(home: string): Promise<void> {
  const names = await readdir(home);
  await Promise.allSettled(names.map((name) => rm(join(home, name), { recursive: true, force: true })));
}
