import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessGone } from "../../base/process-group.ts";
import { holdsSocket, listProcesses, type Process } from "./processes.ts";
import { listeningSockets } from "./servers.ts";

/** How long a shim's guard and a tap's watchdog get to record the call that was cut off. */
const RECORDING = { times: 50, ms: 10 };
/** HUP, INT, QUIT and TERM, which those two ignore. */
const RECORDER_SIGNALS = 0x4007;

let earlier = new Set<string>();

export function markProcesses(): void {
  earlier = new Set(listProcesses().map(({ id }) => id));
}

/** Kills what has started since the mark, except for servers and what they or earlier processes have started. */
export async function endWork(): Promise<void> {
  const sockets = listeningSockets().map(({ inode }) => inode);
  const servers = listProcesses().filter(({ pid }) => holdsSocket(pid, sockets));
  const spared = new Set([...earlier, ...servers.map(({ id }) => id)]);
  const recorders = killAll(spared, isRecorder);
  for (const { pid } of recorders) signal(pid, "SIGCONT");
  for (let time = 0; time < RECORDING.times && working(spared).length > 0; time++) await sleep(RECORDING.ms);
  killAll(spared, () => false);
}

/** All are stopped first, or a shell would go on to its next command. Gives those that it left stopped. */
function killAll(spared: Set<string>, leave: (process: Process) => boolean): Process[] {
  const stopped = new Map<string, Process>();
  for (let fresh = working(spared); fresh.length > 0; fresh = working(spared).filter(({ id }) => !stopped.has(id))) {
    for (const each of fresh) {
      signal(each.pid, "SIGSTOP");
      stopped.set(each.id, each);
    }
  }
  const left = new Set([...stopped.values()].filter(leave));
  for (const each of stopped.values()) if (!left.has(each)) signal(each.pid, "SIGKILL");
  return [...left];
}

function working(spared: Set<string>): Process[] {
  const all = new Map(listProcesses().map((each) => [each.pid, each]));
  const isSpared = (each?: Process): boolean =>
    each !== undefined && (spared.has(each.id) || isSpared(all.get(each.parent)));
  return [...all.values()].filter((each) => !isSpared(each));
}

function isRecorder({ pid }: Process): boolean {
  const ignored = unlessGone(() => readFileSync(`/proc/${pid}/status`, "utf8"))?.match(/^SigIgn:\s*\w*(\w{4})$/m)?.[1];
  return (Number.parseInt(ignored ?? "0", 16) & RECORDER_SIGNALS) === RECORDER_SIGNALS;
}

function signal(pid: number, name: NodeJS.Signals): void {
  unlessGone(() => process.kill(pid, name));
}
