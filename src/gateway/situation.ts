import { hasAgentLimits } from "./policy.ts";
import type { Situation } from "./spec.ts";
import type { TrialState } from "./trial-state.ts";

/**
 * What holds for one connection now. Harbor lets the agent's processes live on, since a verifier may check a server
 * that the agent started. They lack the mark of later commands, and so stay under the agent's limits.
 */
export function situationOf(trial: TrialState, tags: string[] | null): Situation {
  const { spec, postAgentTag, agentPolicy = trial.policy } = trial;
  const phase = postAgentTag !== undefined && tags !== null && !tags.includes(postAgentTag) ? "leftover" : trial.phase;
  return { spec, phase, policy: hasAgentLimits(phase) ? agentPolicy : trial.policy };
}
