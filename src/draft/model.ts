import type { App, Cell } from "../project/model.ts";
import type { Study } from "../project/study.ts";
import type { Progress } from "../record/events.ts";

/** What all the steps of one draft share. */
export interface Drafting {
  /** The project, the one agent and the settings. Each step gives it tasks and arms. */
  study: Study;
  app: App;
  /** The connector that the agent explores. */
  cell: Cell;
  /** Holds the runs of this draft, and so all that was paid for. */
  dir: string;
  interrupt: AbortSignal;
  progress: Progress;
}

/** The arms in which the drafted calls may run. */
export interface Access {
  /** The explored one is first. */
  arms: string[];
  /** Those that are kept to reads, each with its MCP tools that only read. */
  readOnly: Map<string, string[]>;
  /** All the tools of their servers. */
  tools: string[];
}

/** A proposal that is not in the suite. */
export interface LeftOut {
  key: string;
  reason: string;
  /** Whether its trials did not finish, so that it may yet be kept. */
  undecided?: true;
}
