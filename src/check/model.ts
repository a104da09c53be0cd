import type { Problem } from "../base/errors.ts";

/** All that `check` found. It is also what `--json` prints. */
export interface Findings {
  /** Null if no sandbox was started. */
  machine: { sandbox: string; harbor: string; toolbox: string[] } | null;
  read: { apps: number; cells: number; tasks: number; configs: number };
  /** Mistakes in the files, the keys or the machine. */
  problems: Problem[];
  notes: string[];
  connectors: ConnectorFinding[];
  tasks: TaskFinding[];
}

export interface ConnectorFinding {
  app: string;
  connector: string;
  /** `unproven`: the cell was set up, and has neither a server nor a probe. */
  status: "ok" | "unproven" | "failed" | "not checked";
  reason: string | null;
  /** What some harness will lose or cannot do, where that is no fault. */
  notes: string[];
  tools: string[] | null;
  /** What its tools' schemas put into the agent's context. */
  schema_bytes: number | null;
  /** From starting a server to its list of tools, or the run of a probe. */
  latency_ms: number | null;
}

export interface TaskFinding {
  task: string;
  arm: string;
  status: "sound" | "unsound" | "error" | "not checked";
  faults: string[];
  notes: string[];
}
