// What taps, shims and the gateway leave in a trial's folder, one JSON object a line.

export const EVIDENCE = { calls: "evidence/calls.jsonl", requests: "evidence/requests.jsonl" } as const;

/** Written by the verifier's Reward Kit launcher when a check raises, beside the reward file that is then missing. */
export const CHECK_FAULT_FILE = "check-fault.json";

export interface CheckFault {
  /** `answer`: a criterion raised on what the agent left. The others are not the agent's doing. */
  cause: "answer" | "cannot-start" | "unreachable";
  message: string;
}

/** `at` is the start, in milliseconds since the epoch. Bytes in go to the app, and bytes out come back. */
export type CallEvent =
  | { type: "tools"; at: number; app: string; server: string; tools: number; schema_bytes: number }
  | {
      type: "mcp";
      at: number;
      app: string;
      server: string;
      tool: string;
      ms: number;
      bytes_in: number;
      bytes_out: number;
      failed: boolean;
    }
  // `apps` has several entries where one program, such as mcpc, serves several cells. `words` are the first arguments.
  | {
      type: "cli";
      at: number;
      apps: string[];
      command: string;
      words: string[];
      ms: number;
      bytes_in: number;
      bytes_out: number;
      code: number;
      escape: boolean;
    }
  | { type: "refused"; at: number; apps: string[]; command: string; words: string[] };

export type Phase = "setup" | "probe" | "agent" | "teardown" | "verifier" | "cleanup";

export type RequestFault = "blocked" | "dns" | "refused" | "tls" | "timeout" | "reset";

export const REFUSALS = ["rate limit", "quota", "bad token"] as const;

export type Refusal = (typeof REFUSALS)[number];

/** One request, or one tunnel. It never has a header, a body, a path or a query. */
export interface RequestEvent {
  at: number;
  /** `leftover`: made after the agent ended, by a process that was already running then, or by a child of one. */
  phase: Phase | "leftover";
  host: string;
  port: number;
  method: string;
  /** The server's status; null if it gave none. */
  status: number | null;
  bytes_in: number;
  bytes_out: number;
  ms: number;
  /** The app that the host belongs to. */
  app: string | null;
  fault: RequestFault | null;
  /** Why the app turned it away, by its app.yaml or else by HTTP's own meaning. */
  refusal?: Refusal;
  /** What app.yaml advises for that refusal. */
  hint?: string;
  /** Set on a refusal that app.yaml lists, until the same request is made again. */
  not_retried?: true;
  /** Set on a 401 to a request in which the gateway found no placeholder to replace. */
  no_token?: true;
  /** Why it counts as an escape: the host belongs to another connector, or no tap or shim accounts for it. */
  escape: "closed-host" | "unaccounted" | null;
}
