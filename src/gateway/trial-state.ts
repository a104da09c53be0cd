import type { Writable } from "node:stream";
import type { NetworkPolicy } from "../harbor/protocol.ts";
import type { RequestEvent } from "../record/evidence.ts";
import type { Credentials } from "./credential/credentials.ts";
import type { ModelKeys } from "./credential/model-keys.ts";
import type { ModelLedger } from "./model/ledger.ts";
import type { RequestLog } from "./observer/log.ts";
import { type Destination, isStillOpen } from "./policy/admit.ts";
import type { Network } from "./policy/network.ts";
import { hasAgentLimits, type PolicyContext } from "./policy/rules.ts";
import type { RequestTarget } from "./spec.ts";
import type { Authority } from "./transport/authority.ts";
import type { Pool } from "./transport/connections.ts";

/** What the connections of one trial share. */
export interface TrialState extends PolicyContext {
  /** In place of `policy`, for whatever has the agent's limits. */
  agentPolicy?: NetworkPolicy;
  /** Once the agent has ended: what every command started since then has in its `tags`. */
  postAgentTag?: string;
  network: Network;
  authority: Authority;
  credentials: Credentials;
  modelKeys: ModelKeys;
  log: RequestLog;
  models: ModelLedger;
  /** The latest refusal of each request, by the request's hash. */
  refused: Map<string, RequestEvent>;
  pool: Pool;
  /** One for each open tunnel or request: closes it if the policy no longer allows it. */
  checks: Set<() => void>;
}

/**
 * What holds for one connection now. Harbor lets the agent's processes live on, since a verifier may check a server
 * that the agent started. They lack the tag of later commands, and so stay under the agent's limits.
 */
export function contextOf(trial: TrialState, tags: string[] | null): PolicyContext {
  const { spec, postAgentTag, agentPolicy = trial.policy } = trial;
  const phase = postAgentTag !== undefined && tags !== null && !tags.includes(postAgentTag) ? "leftover" : trial.phase;
  return { spec, phase, policy: hasAgentLimits(phase) ? agentPolicy : trial.policy };
}

/** Calls `close` now, or as soon as a change of phase or policy blocks the client's destination. */
export function closeOnceBlocked(
  trial: TrialState,
  client: Writable,
  to: Omit<RequestTarget, "secure">,
  destination: Destination,
  close: () => void,
): void {
  const check = (): void => {
    if (!isStillOpen(contextOf(trial, to.tags), to, destination)) close();
  };
  trial.checks.add(check);
  client.once("close", () => trial.checks.delete(check));
  check();
}
