// A local sandbox's processes, as the host sees them. `init` is the host's id of the sandbox's first process.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { unlessGone } from "../base/process-group.ts";

/** Inside, Bubblewrap's own process is 1 and the daemon is 2. They count towards no limit, and are never killed. */
const DAEMON_PID = 2;
const STOP_ROUNDS = 20;

export interface ProcessUse {
  /** Its id inside the sandbox. */
  pid: number;
  threads: number;
  /** Without the pages of programs and libraries, which the kernel can drop. */
  bytes: number;
}

/** Quick, but memory that processes share is counted for each of them. */
export function listProcesses(init: number): ProcessUse[] {
  return pidsIn(`/proc/${init}/root/proc`)
    .filter((pid) => pid > DAEMON_PID)
    .map((pid) => {
      const status = read(`/proc/${init}/root/proc/${pid}/status`);
      return { pid, threads: sum(status, /^Threads:\s*(\d+)/gm), bytes: kilobytes(status, "RssAnon|RssShmem|VmSwap") };
    });
}

/** Divides shared memory among those that share it, for which the kernel walks every page. */
export function withFairShare(init: number, use: ProcessUse): ProcessUse {
  const rollup = read(`/proc/${init}/root/proc/${use.pid}/smaps_rollup`);
  return rollup.includes("Pss_Anon") ? { ...use, bytes: kilobytes(rollup, "Pss_Anon|Pss_Shmem|SwapPss") } : use;
}

export function killProcesses(init: number, pids: number[]): void {
  const onHost = hostPids(init);
  for (const pid of pids) send(onHost.get(pid), "SIGKILL");
}

/** They are stopped first, since processes that multiply would take the place of each one that is killed. */
export function killAllProcesses(init: number): void {
  const stopped = new Set<number>();
  for (let round = 0; round < STOP_ROUNDS; round++) {
    const running = [...hostPids(init).values()].filter((pid) => !stopped.has(pid));
    if (running.length === 0) break;
    for (const pid of running) {
      send(pid, "SIGSTOP");
      stopped.add(pid);
    }
  }
  for (const pid of stopped) send(pid, "SIGKILL");
}

/** The host's id for each id inside. */
function hostPids(init: number): Map<number, number> {
  const namespace = namespaceOf(init);
  const pids = namespace === undefined ? [] : pidsIn("/proc").filter((pid) => namespaceOf(pid) === namespace);
  const pairs = pids.map((pid) => [sum(read(`/proc/${pid}/status`), /^NSpid:.*\s(\d+)$/gm), pid] as const);
  return new Map(pairs.filter(([inside]) => inside > DAEMON_PID));
}

function pidsIn(proc: string): number[] {
  return (unlessGone(() => readdirSync(proc)) ?? []).map(Number).filter(Number.isInteger);
}

function kilobytes(text: string, fields: string): number {
  return 1024 * sum(text, new RegExp(`^(?:${fields}):\\s*(\\d+)`, "gm"));
}

function sum(text: string, pattern: RegExp): number {
  return [...text.matchAll(pattern)].reduce((total, [, value]) => total + Number(value), 0);
}

const read = (path: string): string => unlessGone(() => readFileSync(path, "latin1")) ?? "";
const namespaceOf = (pid: number): string | undefined => unlessGone(() => readlinkSync(`/proc/${pid}/ns/pid`));
const send = (pid: number | undefined, signal: NodeJS.Signals): unknown =>
  unlessGone(() => pid && process.kill(pid, signal));
