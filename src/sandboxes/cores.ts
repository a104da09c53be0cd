import type { ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { execa } from "execa";
import { findTaskset } from "./machine.ts";

/** How many sandboxes are kept to each core. Verifiers are counted apart, since each waits while its agent works. */
const loads: Partial<Record<"agent" | "verifier", Map<number, number>>> = {};

/** Keeps a process, and all that it starts, to the `cpus` cores that have the fewest sandboxes. */
export async function pinToCores(child: ChildProcess, cpus: number, role: keyof typeof loads = "agent"): Promise<void> {
  const taskset = findTaskset();
  if (taskset === undefined) return;
  loads[role] ??= new Map(allowedCores().map((core) => [core, 0]));
  const load = loads[role];
  const byLoad = [...load].sort(([, a], [, b]) => a - b);
  const cores = byLoad.slice(0, Math.ceil(cpus)).map(([core]) => core);
  const count = (change: number): void => {
    for (const core of cores) load.set(core, (load.get(core) ?? 0) + change);
  };
  count(1);
  child.once("close", () => count(-1));
  await execa(taskset, ["-p", "-c", cores.join(","), String(child.pid)]);
}

/** Each run begins the list at another core, so that two runs do not crowd the first ones. */
function allowedCores(): number[] {
  const list = readFileSync("/proc/self/status", "utf8").match(/^Cpus_allowed_list:\s*(\S+)/m)?.[1] ?? "0";
  const cores = list.split(",").flatMap((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
  const start = process.pid % cores.length;
  return [...cores.slice(start), ...cores.slice(0, start)];
}
