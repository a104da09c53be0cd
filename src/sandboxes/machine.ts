import { existsSync } from "node:fs";
import { totalmem } from "node:os";
import type { Machine } from "../plan/limits.ts";

/** util-linux's program that keeps a process to some of the cores. */
export function findTaskset(): string | undefined {
  return ["/usr/bin/taskset", "/bin/taskset"].find((path) => existsSync(path));
}

export function thisMachine(): Machine {
  // Inside a container, the container's limit is all that there is.
  const bytes = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return { memoryMb: Math.floor(bytes / 2 ** 20), canPin: findTaskset() !== undefined };
}
