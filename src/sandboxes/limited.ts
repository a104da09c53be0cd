import { type FileHandle, open, unlink } from "node:fs/promises";
import { release } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "../guest/sandbox.ts";
import type { Limits, ResourceLimit } from "../plan/limits.ts";
import { spawnConfined } from "./bubblewrap.ts";
import { connectDaemon } from "./daemon.ts";
import { withSizes } from "./mounts.ts";
import { watchLimits } from "./watch.ts";

/** Space that is held back until the agent ends, so that a sandbox which it has filled can still be graded. */
const RESERVE = { places: ["/", "/logs"], bytes: 8 * 2 ** 20 };
/** The kernel refuses processes a little above the limit, so that the watch sees it passed. */
const PROCESS_MARGIN = 256;

export interface LimitedSandbox extends Sandbox {
  /** The limits that have been reached so far. The first call also frees the reserve. */
  limitsHit(): Promise<ResourceLimit[]>;
}

/** Starts a daemon under Bubblewrap, and holds its sandbox to `limits` with no more than an ordinary user's rights. */
export async function startLimited(
  bwrap: string,
  options: string[],
  daemon: string[],
  limits: Limits,
): Promise<LimitedSandbox> {
  // A trial that fills a storage of our choosing is not graded, and a verifier has room to spare.
  const reserved = limits.storage.byTask && limits.role !== "verifier" ? RESERVE.places : [];
  const bytesOf = (place: string): number =>
    limits.storage.amount * 2 ** 20 + (reserved.includes(place) ? RESERVE.bytes : 0);
  const command = [...processCap(limits.process.amount), ...daemon];
  const { child, init, emptied } = spawnConfined(bwrap, withSizes(options, bytesOf), command, limits);
  const sandbox = await connectDaemon(child);
  const watch = watchLimits(await init, limits);
  const reserves: FileHandle[] = [];
  const free = (): Promise<unknown> => Promise.all(reserves.splice(0).map((file) => file.close()));
  const stop = async (): Promise<void> => {
    watch.stop();
    await Promise.all([free(), sandbox.stop().then(emptied)]);
  };
  // Its id may then go to another process.
  child.once("exit", watch.stop);
  try {
    for (const place of reserved) {
      // The file has no name, so nothing inside can remove it.
      const path = join(`/proc/${await init}/root`, place, ".reserve");
      const file = await open(path, "wx");
      reserves.push(file);
      await Promise.all([unlink(path), file.writeFile(Buffer.alloc(RESERVE.bytes))]);
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    ...sandbox,
    stop,
    async limitsHit() {
      const hits = watch.limitsHit();
      await free();
      return hits;
    },
  };
}

/** Before Linux 5.14, the kernel would count all the user's processes, and not only the sandbox's. It exempts root. */
function processCap(most: number): string[] {
  const [major = 0, minor = 0] = release().split(".").map(Number);
  if (major * 100 + minor < 514) return [];
  return ["/bin/bash", "--norc", "-c", `ulimit -u ${most + PROCESS_MARGIN} 2>/dev/null; exec "$@"`, "bash"];
}
