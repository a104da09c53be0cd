import type { ResourceLimit } from "../plan/limits.ts";
import type { Kind } from "../project/cell-schema.ts";
import type { CallRules } from "../project/suite-schema.ts";
import type { GradingPlace, Limit, TrialError, TrialLabel } from "../record/record.ts";

/** One app of a trial, and how the trial's arm is meant to reach it. */
export interface MeterApp {
  name: string;
  kind: Kind | "none";
  hosts: string[];
  cellHosts: string[];
  /** The app's. */
  commands: string[];
  cellCommands: string[];
  servers: string[];
  /** Names. */
  skills: string[];
  /** The variables that hold the app's secrets, for an error to name. */
  secrets?: string[];
  /** In another tool's job: nothing says that the task needs this app, or what its commands are. */
  guessed?: boolean;
}

/** What was seen while the trial ran, and is in none of its files. */
export interface Observed {
  /** The agent removed its own logs, so they say nothing of what it did. */
  logsRemoved?: boolean;
  verifierTimedOut?: boolean;
  grading?: GradingPlace;
  /** The limits that the trial's sandboxes reached. */
  limitsHit?: ResourceLimit[];
  /** The limit of ours at which the agent was ended. Harbor takes that for its time limit. */
  stoppedAt?: Limit;
}

export interface MeterContext {
  label: TrialLabel;
  identity: string | null;
  attempt: number | null;
  apps: MeterApp[];
  allowEscapes: boolean;
  /** From our own scripts and probes. It wins over whatever Harbor saw. */
  fault?: TrialError;
  observed?: Observed;
  /** The steps in which the agent's time limit is our default, by name. A task without steps has the one step "". */
  defaultLimitSteps?: string[];
  warnings: string[];
  guessable: boolean;
  calls?: CallRules;
  settings: Record<string, string>;
}

/** The context of a trial of which nothing is known but its label. */
export function bareContext(label: TrialLabel, apps: MeterApp[] = []): MeterContext {
  return {
    label,
    apps,
    identity: null,
    attempt: null,
    allowEscapes: false,
    warnings: [],
    guessable: false,
    settings: {},
  };
}

/** Whether the cell's connector is the API itself: it has no server and no command. */
export function isDirect(app: MeterApp): boolean {
  return app.kind === "cli" && app.servers.length + app.cellCommands.length === 0;
}
