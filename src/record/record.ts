/** The name of a trial's record in its folder. */
export const RECORD_FILE = "connector-evals.json";

export type Outcome = "passed" | "failed" | "escaped" | "error";

export type ErrorCause =
  | "sandbox"
  | "app server"
  | "script"
  | "probe"
  | "bad token"
  | "app rate limit"
  | "app quota"
  | "blocked host"
  | "tools missing"
  | "model key"
  | "model provider"
  | "harness"
  | "verifier"
  | "corrupt file"
  | "interrupted";

export type Limit = "time" | "turns" | "budget" | "output" | "context" | "refusal";

export interface TrialError {
  cause: ErrorCause;
  message: string;
  /** Whether running the trial again, with nothing changed, can mend it. */
  retryable: boolean;
  /** The app whose cell is at fault, if one is. */
  app?: string;
}

/** Which trial this is. */
export interface TrialLabel {
  task: string;
  arm: string;
  agent: string;
  model: string | null;
  /** App to connector. */
  connectors: Record<string, string>;
}

/** All that is known of one finished trial. What is unknown is null, never zero. */
export interface TrialRecord extends TrialLabel {
  /** What resume knows the trial by. Null for a trial that another tool ran. */
  identity: string | null;
  attempt: number | null;
  outcome: Outcome;
  reward: number | null;
  rewards: Record<string, number> | null;
  error: TrialError | null;
  /** What stopped the agent early, where the trial is still judged by its reward. */
  limit: Limit | null;
  /** Faults that change no score, such as a failed teardown. */
  warnings: string[];
  started_at: string | null;
  finished_at: string | null;
  seconds: { setup: number | null; agent: number | null; verifier: number | null; total: number | null };
  usage: Usage;
  evidence: "taps" | "trajectory" | "none";
  apps: AppUse[];
  escapes: Escape[];
  /** The task says that it can be passed without its apps. */
  marked_guessable: boolean;
  agent_version: string | null;
  /** Harness settings that change cost. */
  settings: Record<string, string>;
}

export interface Usage {
  /** Includes the cached ones. */
  input_tokens: number | null;
  cached_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
  cost_estimated: boolean;
  turns: number | null;
}

export interface AppUse {
  app: string;
  tools: ToolUse[];
  /** What the connector puts into the context. */
  tool_count: number | null;
  schema_bytes: number | null;
  /** Null where the cell has no skill, or there is no trajectory. */
  skill_read: boolean | null;
}

/** The calls of one MCP tool or one subcommand. */
export interface ToolUse {
  name: string;
  calls: number;
  failures: number;
  bytes_in: number;
  bytes_out: number;
  ms: number | null;
}

export interface Escape {
  app: string;
  way: "connector" | "api" | "web tool";
  /** The command, tool or host. */
  detail: string;
  succeeded: boolean;
}

/** A record and the folder that it was read from. */
export interface StoredTrial extends TrialRecord {
  dir: string;
}
