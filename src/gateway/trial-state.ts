import type { RequestEvent } from "../record/evidence.ts";
import type { Network } from "./admit.ts";
import type { Authority } from "./authority.ts";
import type { Grants } from "./grants.ts";
import type { RequestLog } from "./log.ts";
import type { Pool } from "./pool.ts";
import type { NetworkPolicy, Situation } from "./spec.ts";

/** What the connections of one trial share. */
export interface TrialState extends Situation {
  /** In place of `policy`, for whatever has the agent's limits. */
  agentPolicy?: NetworkPolicy;
  /** Once the agent has ended: what every command started since then has in its `tags`. */
  postAgentTag?: string;
  network: Network;
  authority: Authority;
  grants: Grants;
  log: RequestLog;
  /** The latest refusal of each request, by the request's hash. */
  refused: Map<string, RequestEvent>;
  pool: Pool;
  /** One for each open tunnel or request: closes it if the policy no longer allows it. */
  checks: Set<() => void>;
}
