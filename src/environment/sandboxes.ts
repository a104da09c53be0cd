import type { FileContent } from "../files.ts";
import type { JobConfig } from "../plan/job-config.ts";
import type { Task } from "../project/model.ts";
import type { Sandbox, Shell } from "./sandbox.ts";

export interface StartRequest {
  trial: string;
  task: Task;
  /** Harbor's name for this sandbox. A separate verifier has one of its own. */
  session: string;
  role: "agent" | "verifier";
  /** The toolbox's layers that the trial uses, beside the base. */
  layers: string[];
  settings: { cpus?: number | null; memory_mb?: number | null };
  /** The way in, where `forTask` gave a `keptByHarbor` environment. Harbor has then started the sandbox already. */
  harborShell: Shell;
}

export interface Started {
  shell: Shell;
  /** Present where our daemon runs, and with it the gateway. */
  sandbox?: Sandbox;
  /** Whether our own programs are there. */
  hasRuntime: boolean;
}

/** One kind of sandbox, made ready for one run. */
export interface Sandboxes {
  /** What Harbor is to use for a task, and the generated files that the task's `environment/` needs for that. */
  forTask(task: Task): { environment: JobConfig["environment"]; files: FileContent[] };
  start(request: StartRequest): Promise<Started>;
  close(): Promise<void>;
}
