import type { RefusalRule } from "../project/app-schema.ts";
import type { RequestEvent } from "../record/evidence.ts";

export interface GatewayApp {
  name: string;
  /** Every host of the app. */
  hosts: string[];
  /** Those that are open to the agent. */
  cellHosts: string[];
  /** A tap or shim accounts for all proper use. */
  metered: boolean;
  prefixes: string[];
  /** Headers that carry the app's secrets, beside the usual ones. */
  credentialHeaders?: string[];
  refusals?: RefusalRule[];
}

export interface TrialSpec {
  apps: GatewayApp[];
  secrets: { name: string; value: string; apps: string[] }[];
  /** Host pattern to `http(s)://host:port`. */
  routes: Record<string, string>;
  /** Model servers: open under every policy, in every phase, and tunnelled untouched. */
  openUrls: string[];
  /** The same for scripts and the verifier. For the agent, its network policy decides. */
  judgeUrls: string[];
  /** What the project names in allowlists. These may be private or loopback. */
  namedHosts: string[];
  allowEscapes: boolean;
}

export interface NetworkPolicy {
  network_mode: "public" | "allowlist" | "no-network";
  allowed_hosts: string[];
}

/** All that the policy depends on. The phase and the network policy change as the trial goes on. */
export interface Situation {
  spec: TrialSpec;
  phase: RequestEvent["phase"];
  policy: NetworkPolicy;
}

/** Where a client asks to go. The host is normalized. */
export interface Target {
  host: string;
  port: number;
}

/** The user's environment, for its proxy and certificate settings. */
export type HostEnv = Record<string, string | undefined>;
