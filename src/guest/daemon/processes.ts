import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { unlessGone } from "../../base/process-group.ts";

export interface Process {
  pid: number;
  parent: number;
  /** Unlike a pid, it is never used again. */
  id: string;
}

/** The living ones, but for the daemon and those that started it. */
export function listProcesses(): Process[] {
  const pids = readdirSync("/proc").map(Number);
  return pids.flatMap((pid) => {
    const stat =
      pid > 1 && pid !== process.pid ? unlessGone(() => readFileSync(`/proc/${pid}/stat`, "utf8")) : undefined;
    // The fields after the program's name, which may hold anything.
    const [state = "X", parent, ...others] = stat?.slice(stat.lastIndexOf(")") + 2).split(" ") ?? [];
    return "ZX".includes(state) ? [] : { pid, parent: Number(parent), id: `${pid} ${others[17]}` };
  });
}

export function holdsSocket(pid: number, inodes: string[]): boolean {
  const inodeOf = (fd: string): string | undefined =>
    unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`))?.match(/^socket:\[(\d+)\]$/)?.[1];
  return unlessGone(() => readdirSync(`/proc/${pid}/fd`))?.some((fd) => inodes.includes(inodeOf(fd) ?? "")) ?? false;
}
