import type { ResourceLimit } from "../plan/limits.ts";
import type { TrialError } from "../record/record.ts";
import type { AgentEnding } from "./agent-ending.ts";
import type { MeterContext } from "./context.ts";

/** Reaching a limit of ours explains whatever else went wrong in the sandbox. */
export function defaultLimitError({ observed, fault }: MeterContext): TrialError | undefined {
  const hit = observed?.limitsHit?.find(({ byTask }) => !byTask);
  if (hit === undefined || fault?.cause === "interrupted") return undefined;
  const fix =
    hit.resource === "process"
      ? "Look for a command that starts them without end."
      : `Set [environment] ${hit.resource}_mb in task.toml, within what this machine can spare. Reaching that is judged by the reward.`;
  const message = `The sandbox reached ${amountOf(hit)}, a limit that the task did not set. ${fix}`;
  return { cause: `default ${hit.resource} limit`, message, retryable: false };
}

/** A limit that the task set is why a harness died or an agent ran out of time, if it was reached. */
export function withTaskLimit(ending: AgentEnding, { observed }: MeterContext): AgentEnding {
  const hit = observed?.limitsHit?.find(({ byTask }) => byTask);
  if (hit === undefined || ending.error) return ending;
  const limit = ending.cause === "harness" ? hit.resource : ending.limit;
  const explains = ending.cause === undefined || ending.cause === "harness" || ending.cause === "time limit";
  return explains ? { ...ending, limit, cause: `${hit.resource} limit` } : ending;
}

export function taskLimitWarnings({ observed }: MeterContext): string[] {
  const hits = observed?.limitsHit?.filter(({ byTask }) => byTask) ?? [];
  return hits.map((hit) => `The sandbox reached the task's limit of ${amountOf(hit)}.`);
}

function amountOf({ resource, amount }: ResourceLimit): string {
  return resource === "process" ? `${amount} processes and threads` : `${amount} MB of ${resource}`;
}
