import { messageOf } from "../../base/errors.ts";
import type { Sandbox, Shell } from "../../guest/sandbox.ts";
import type { Limits, ResourceLimit } from "../../plan/limits.ts";
import type { Task } from "../../project/model.ts";
import type { Service } from "./compose-file.ts";
import { docker } from "./engine.ts";

/** The kernel's counts of killed and of refused processes, under cgroups of version 2 and of version 1. */
const COUNTERS = `cd /sys/fs/cgroup || exit
for file in memory.events memory/memory.oom_control pids.events pids/pids.events; do
  while read -r line; do echo "\${file%%[./]*} $line"; done <$file
done`;
const ANSWER_SECONDS = 10;

type Deployed = { deploy?: { resources?: { limits?: Record<string, unknown> } } };

/** Says which of the tasks' limits this engine would ignore, as one without root and without cgroups does. */
export async function sayUnheld(tasks: Task[], say: (line: string) => void): Promise<void> {
  const wanted = (["cpus", "memory_mb"] as const).filter((key) => tasks.some(({ needs }) => needs.resources[key]));
  if (wanted.length === 0) return;
  const held = await docker(["info", "--format", "cpus={{.CPUCfsQuota}} memory_mb={{.MemoryLimit}}"]).catch(() => "");
  for (const key of wanted) {
    if (held.includes(`${key}=false`)) say(`This Docker engine cannot hold ${key}: it has no cgroup for that.`);
  }
}

/** With no more swap than memory, a container gets none. */
export function limitFlags({ cpus, memory, process }: Limits): string[] {
  return [
    ...(cpus ? [`--cpus=${cpus}`] : []),
    ...[`--memory=${memory.amount}m`, `--memory-swap=${memory.amount}m`, `--pids-limit=${process.amount}`],
  ];
}

/** The same for a Compose service, whose own limits come first. */
export function withLimits(service: Service, { cpus, memory, process }: Limits): Service {
  const own = ownLimits(service);
  const size = own.memory ? undefined : `${memory.amount}m`;
  const cores = own.cpus ? undefined : cpus;
  const pids = own.process ? undefined : process.amount;
  const { deploy } = service as Deployed;
  const limits = deploy?.resources?.limits;
  const ours = { ...(cores && { cpus: cores }), ...(size && { memory: size }), ...(pids && { pids }) };
  return {
    ...(cores && { cpus: cores }),
    ...(size && { mem_limit: size, memswap_limit: size }),
    ...(pids && { pids_limit: pids }),
    ...service,
    // Once a service has limits under `deploy`, Compose refuses any that is not there too.
    ...(limits && { deploy: { ...deploy, resources: { ...deploy.resources, limits: { ...limits, ...ours } } } }),
  };
}

/** When memory runs out, the kernel then ends a command, and not the daemon with the whole container. */
export function sparingDaemon(sandbox: Sandbox): Sandbox {
  const killFirst = "echo 1000 2>/dev/null >/proc/self/oom_score_adj";
  return { ...sandbox, exec: (request) => sandbox.exec({ ...request, command: `${killFirst}; ${request.command}` }) };
}

/** The limits that a container has reached so far. `service` is its part of a Compose file, if it has one. */
export async function limitsHitIn(shell: Shell, limits: Limits, service: Service = {}): Promise<ResourceLimit[]> {
  const counters = await shell.exec({ command: COUNTERS, user: "0", timeoutSec: ANSWER_SECONDS }).then(
    ({ stdout }) => stdout,
    // A container with no process to spare cannot even be asked.
    (error) => (messageOf(error).includes("EAGAIN") ? "pids max 1" : ""),
  );
  const own = ownLimits(service);
  const hit = (limit: ResourceLimit, amount: number): ResourceLimit =>
    amount > 0 ? { ...limit, amount, byTask: true } : limit;
  return [
    ...(/^memory oom_kill [1-9]/m.test(counters) ? [hit(limits.memory, Math.round(own.memory / 2 ** 20))] : []),
    ...(/^pids max [1-9]/m.test(counters) ? [hit(limits.process, own.process)] : []),
  ];
}

/** Zero for those that it lacks. Compose has turned sizes into bytes. */
function ownLimits(service: Service): Record<"cpus" | "memory" | "process", number> {
  const { deploy } = service as Deployed;
  const limits = deploy?.resources?.limits ?? {};
  return {
    cpus: Number(service.cpus ?? limits.cpus ?? 0),
    memory: Number(service.mem_limit ?? limits.memory ?? 0),
    process: Number(service.pids_limit ?? limits.pids ?? 0),
  };
}
