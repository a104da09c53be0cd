import { counted } from "../base/strings.ts";
import type { Resources, Task } from "../project/model.ts";

/** Far more than a task of this kind takes: they are there to protect the machine, and judge no agent. */
const DEFAULTS = { memory: 8192, storage: 8192, process: 8192 };
/** Shares of the machine's memory, which holds a local sandbox's files too. */
const SHARES = { memory: { byDefault: 1 / 2, most: 3 / 4 }, storage: { byDefault: 1 / 4, most: 1 / 2 } };
const SPARE_MB = 256;

export interface ResourceLimit {
  resource: keyof typeof DEFAULTS;
  /** Megabytes, or a number of processes and threads. */
  amount: number;
  /** The task chose it. Any other limit is ours, and says nothing about the agent that reaches it. */
  byTask: boolean;
}

export type Limits = Record<ResourceLimit["resource"], ResourceLimit> & { cpus?: number; role?: "verifier" };

export interface Machine {
  memoryMb: number;
  /** Whether a local sandbox can be kept to some of the cores. */
  canPin: boolean;
}

/** The limits of one sandbox. They never depend on how many run at once, which would change results. */
export function limitsOf(wanted: Resources, sandboxType: "local" | "docker", { memoryMb }: Machine): Limits {
  const sized = (resource: keyof typeof SHARES, amount: number | null | undefined): ResourceLimit => {
    const share = (part: number): number => Math.floor(memoryMb * part);
    const { byDefault, most } = SHARES[resource];
    if (!amount) return { resource, amount: Math.min(DEFAULTS[resource], share(byDefault)), byTask: false };
    // Docker's engine may be on a larger machine.
    const byTask = sandboxType === "docker" || amount <= share(most);
    return { resource, amount: byTask ? amount : share(most), byTask };
  };
  return {
    cpus: wanted.cpus || undefined,
    memory: sized("memory", wanted.memory_mb),
    storage: sized("storage", wanted.storage_mb),
    process: { resource: "process", amount: DEFAULTS.process, byTask: false },
  };
}

/** A verifier needs room for its tests beside all that the agent left. */
export function forVerifier(limits: Limits): Limits {
  return { ...limits, role: "verifier", storage: { ...limits.storage, amount: limits.storage.amount + SPARE_MB } };
}

/** A line for each limit that these tasks set, and that this kind of sandbox cannot hold as it is written. */
export function unheldLimits(tasks: Task[], sandboxType: string, machine: Machine): string[] {
  const names = new Map<string, string[]>();
  for (const { name, needs } of new Set(tasks)) {
    const notes = [
      ...(["local", "auto"].includes(sandboxType) ? unheldLocally(needs.resources, machine) : []),
      ...(["docker", "auto"].includes(sandboxType) && needs.resources.storage_mb
        ? ["Docker does not hold storage_mb: a trial can write until the engine's disk is full"]
        : []),
    ];
    for (const note of notes)
      names
        .set(note, names.get(note) ?? [])
        .get(note)
        ?.push(name);
  }
  return [...names].map(([note, [first, ...others]]) => {
    return `${note} (${first}${others.length > 0 ? ` and ${counted(others.length, "more task")}` : ""}).`;
  });
}

function unheldLocally(wanted: Resources, machine: Machine): string[] {
  const { cpus, memory, storage } = limitsOf(wanted, "local", machine);
  const lowered = [...(wanted.memory_mb ? [memory] : []), ...(wanted.storage_mb ? [storage] : [])].filter(
    ({ byTask }) => !byTask,
  );
  return [
    cpus && !machine.canPin && "The local sandbox does not hold cpus without taskset: install util-linux",
    cpus && machine.canPin && cpus % 1 > 0 && "The local sandbox rounds cpus up to whole cores",
    ...lowered.map(
      ({ resource, amount }) =>
        `The local sandbox lowers ${resource}_mb to the ${amount} MB that this machine can spare, and reaching that is an error`,
    ),
  ].filter((note) => typeof note === "string");
}
