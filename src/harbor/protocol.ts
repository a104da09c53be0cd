import type { WireFile } from "../guest/daemon/protocol.ts";
import type { ExecRequest, ExecResult } from "../guest/sandbox.ts";
import type { JobConfig } from "../plan/job-config.ts";
import type { AgentSettings } from "../project/config-schema.ts";
import type { KeyPath, Variables } from "../project/model.ts";
import type { Step } from "./result.ts";

/** What the CLI may ask of Python. `HANDLERS` in connector_evals_bridge/__main__.py has the same names. */
export interface HarborMethods {
  checkJobs(params: { jobs: JobConfig[]; task_files: string[] }): JobRefusal[];
  checkAgent(params: { agent: AgentSettings }): AgentFinding;
  checkProvider(params: { provider: string }): void;
  checkTrials(params: { jobs: JobConfig[] }): (string | null)[];
  listTasks(params: { dataset: object }): { name: string; id: object }[];
  downloadTasks(params: { ids: object[]; store: string }): string[];
  describeSandboxes(params: { task_dir: string }): SandboxDefinition[];
  /** `fallback_sec` is the agent's time where the task sets none. */
  runTrial(params: {
    job: JobConfig;
    job_id: string;
    name: string;
    final_dir: string;
    task_dir: string;
    fallback_sec: number;
  }): void;
  /** Runs the verifier of a task without steps, in a sandbox in which no agent has worked. */
  verifyAlone(params: { job: JobConfig; job_id: string; name: string }): Verdict;
  /** Ends the agent as its time limit would, in this step and in every later one. */
  stopAgent(params: { name: string }): void;
  /** Null if the trial has ended. `failure` says why the copy lacks the agent's logs. */
  snapshotTrial(params: { name: string; target: string }): { failure: string | null } | null;
  aggregateJob(params: { folder: string; job_id: string; planned: number }): void;
  shellExec(
    params: InTrial & { request: Pick<ExecRequest, "command" | "cwd" | "env" | "user">; seconds?: number },
  ): ExecResult;
  shellWrite(params: InTrial & { files: WireFile[] }): void;
  shellDownload(params: InTrial & Paths): void;
}

/** What Python may ask of the CLI during a trial. */
interface TrialMethods {
  start(params: InSandbox & { settings: SandboxSettings; policy: NetworkPolicy }): void;
  policy(params: { policy: NetworkPolicy }): void;
  exec(params: InSandbox & { request: ExecRequest }): ExecResult;
  transfer(params: InSandbox & Paths & { way: "uploadFile" | "uploadDir" | Download }): void;
  /** The files under `source` that are too large to leave the sandbox, by their paths from there. */
  oversized(params: InSandbox & { source: string }): string[];
  serviceExec(params: InService & { request: ExecRequest }): ExecResult;
  serviceDownload(params: InService & Paths & { way: Download }): void;
  serviceStop(params: InService): void;
  agentStart(params: { user: string | null; policy: NetworkPolicy }): Variables;
  /** Gives the task's own instruction with the values of its set-up. */
  instruction(params: { text: string }): string;
  /** `cut_off`: the agent did not end by itself. */
  agentEnd(params: { last: boolean; cut_off: boolean }): void;
  /** Before each start of a verifier. `agent_raised`: Harbor's result has an exception already. */
  verifierBegins(params: { agent_raised: boolean }): void;
  verifierStart(params: InSandbox): Variables;
  verifierEnd(): void;
  /** After each. Says whether to start it again. */
  verifierAgain(params: Omit<Verdict, "verifier">): boolean;
  warn(params: { text: string }): void;
  stop(params: InSandbox): boolean;
  finish(): void;
}

export type TrialMethod = keyof TrialMethods;
export type ParamsOf<Method extends TrialMethod> = Parameters<TrialMethods[Method]>[0];
type Reply<Method extends TrialMethod> = ReturnType<TrialMethods[Method]> | Promise<ReturnType<TrialMethods[Method]>>;
export type TrialHandlers = {
  [Method in TrialMethod]: (params: ParamsOf<Method>, signal: AbortSignal) => Reply<Method>;
};

/** `session` is Harbor's name for a sandbox. A separate verifier has one of its own. */
type InSandbox = { session: string };
type InService = InSandbox & { service: string };
type InTrial = InSandbox & { trial: string };
type Paths = { source: string; target: string };
type Download = "downloadFile" | "downloadDir";
type JobRefusal = { file: string | null; path: KeyPath; message: string };

/** The verifier's part of Harbor's result. */
export type Verdict = Pick<Step, "verifier" | "verifier_result" | "exception_info">;

export type NetworkPolicy = { network_mode: "public" | "no-network" | "allowlist"; allowed_hosts: string[] };

export interface AgentFinding {
  known_names?: string[];
  refusal?: string;
  endpoint?: string | null;
  usual_endpoint?: string | null;
  /** The variables from which the agent takes its key. */
  key_names?: string[];
}

/** One of a task's sandboxes, as Harbor reads the task. */
export interface SandboxDefinition extends Pick<SandboxSettings, "cpus" | "memory_mb"> {
  /** From the task's folder. */
  folder: string;
  role: "agent" | "verifier";
  docker_image: string | null;
  env: Record<string, string>;
}

export interface SandboxSettings {
  cpus?: number | null;
  memory_mb?: number | null;
  storage_mb?: number | null;
  gpus?: number | null;
  docker_image?: string | null;
  workdir?: string | null;
  /** The folder that defines the sandbox, in the private copy of the task. */
  dir?: string;
  /** Whether the task's network policy closes anything, in any phase. */
  restricted?: boolean;
}
