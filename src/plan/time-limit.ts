import type { AgentSettings } from "../project/config-schema.ts";
import type { Task } from "../project/model.ts";

/** Far more than a task of this kind takes: it is there to end a hang, and judges no agent. */
export const DEFAULT_AGENT_SECONDS = 3600;

type Limits = Pick<AgentSettings, "override_timeout_sec" | "max_timeout_sec">;

/** The agent's time in a task, or a step, that sets none. Harbor would let it run for ever, even under a cap. */
export function fallbackSeconds(agent: Limits | undefined): number {
  return agent?.max_timeout_sec ?? DEFAULT_AGENT_SECONDS;
}

/** Whether the limit on the agent is our default, and not one that the user chose. `step` is for a task with steps. */
export function hasDefaultLimit(task: Task, agent: Limits | undefined, step = ""): boolean {
  return task.untimed.includes(step) && (agent?.override_timeout_sec ?? agent?.max_timeout_sec) === undefined;
}
