import { statfsSync } from "node:fs";
import { unlessGone } from "../base/process-group.ts";
import type { Limits, ResourceLimit } from "../plan/limits.ts";
import { WRITABLE_PLACES } from "./mounts.ts";
import { killAllProcesses, killProcesses, listProcesses, type ProcessUse, withFairShare } from "./processes.ts";

const MB = 2 ** 20;
/** What the kernel spends on a file, even an empty one. */
const INODE_BYTES = 1024;
/** The next look comes before a process that takes memory at this speed could pass the limit. */
const WAIT = { bytesPerMs: 4 * MB, leastMs: 25, mostMs: 500, timesLastLook: 10 };

export interface Watch {
  /** Looks once more, and gives every limit that has been reached so far. */
  limitsHit(): ResourceLimit[];
  stop(): void;
}

/**
 * Holds a local sandbox to its memory and its number of processes, and notes when its storage is full. It needs no
 * rights, unlike a cgroup, which would also count the sandbox's files as memory. RLIMIT_AS would count addresses, of
 * which Node and browsers reserve terabytes.
 */
export function watchLimits(init: number, limits: Limits): Watch {
  const hits = new Set<ResourceLimit>();
  let allowedFileBytes = limits.storage.amount * MB;
  let timer: NodeJS.Timeout | undefined;

  /** Gives the memory that is left. */
  const look = (): number => {
    const files = fileUse(init);
    if (files.full) hits.add(limits.storage);
    const processes = listProcesses(init);
    if (total(processes, "threads") > limits.process.amount) {
      hits.add(limits.process);
      killAllProcesses(init);
      return 0;
    }
    // Each writable place has its own size, so together they can hold more than the storage. That is memory too.
    const spilled = Math.max(files.bytes - allowedFileBytes, 0);
    const room = limits.memory.amount * MB - spilled;
    if (total(processes, "bytes") <= room) return room - total(processes, "bytes");
    const shares = processes.map((use) => withFairShare(init, use));
    const used = total(shares, "bytes");
    if (used <= room) return room - used;
    hits.add(spilled > used ? limits.storage : limits.memory);
    killProcesses(init, largest(shares, used - room));
    // No kill frees a file, and the logs have yet to be fetched.
    if (spilled > used) allowedFileBytes = files.bytes;
    return 0;
  };
  const lookIn = (ms: number): void => {
    timer = setTimeout(() => {
      const began = performance.now();
      const wait = Math.min(look() / WAIT.bytesPerMs, WAIT.mostMs);
      lookIn(Math.max(wait, WAIT.leastMs, Math.min((performance.now() - began) * WAIT.timesLastLook, WAIT.mostMs)));
    }, ms).unref();
  };
  lookIn(WAIT.leastMs);
  return {
    limitsHit() {
      if (timer !== undefined) look();
      return [...hits];
    },
    stop() {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}

function fileUse(init: number): { bytes: number; full: boolean } {
  const places = WRITABLE_PLACES.flatMap((path) => unlessGone(() => statfsSync(`/proc/${init}/root${path}`)) ?? []);
  const sizes = places.map(({ blocks, bfree, bsize, files, ffree }) => ({
    bytes: (blocks - bfree) * bsize + (files - ffree) * INODE_BYTES,
  }));
  return { bytes: total(sizes, "bytes"), full: places.some(({ bfree, ffree }) => bfree === 0 || ffree === 0) };
}

/** The fewest processes whose end frees this much. The kernel chooses in the same way in a container. */
function largest(processes: ProcessUse[], bytes: number): number[] {
  let owed = bytes;
  const bySize = processes.toSorted((a, b) => b.bytes - a.bytes);
  return bySize.flatMap((use) => {
    if (owed <= 0) return [];
    owed -= use.bytes;
    return use.pid;
  });
}

function total<Key extends string>(items: Record<Key, number>[], key: Key): number {
  return items.reduce((sum, item) => sum + item[key], 0);
}
