import { join } from "node:path";
import { isFolder } from "../base/folder.ts";
import type { TrialContext } from "./context.ts";
import { flawOfKept, type GradedWork, keepWork } from "./kept.ts";

/** Writes what the verifier met into the trial's private folder, where it can be given that again. */
export function keepForRegrading(context: TrialContext): void {
  const inputs = inputsOf(context);
  if (typeof inputs === "string") return;
  try {
    keepWork(context.dir, { inputs, ...context.met.all() });
  } catch (error) {
    // A full disk must not cost the trial, whose record then says what is missing.
    if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
  }
}

/** Why the verifier cannot run again on the trial as `stored` has it, if that shows already. */
export function obstacleToRegrading(context: TrialContext, stored: string): string | undefined {
  const inputs = inputsOf(context);
  return typeof inputs === "string" ? inputs : flawOfKept(stored);
}

function inputsOf({ dir, observed, verifierInputs: [inputs] = [] }: TrialContext): GradedWork["inputs"] | string {
  if (isFolder(join(dir, "steps"))) return "its task has steps, and one step's grade decides whether the next runs";
  if (inputs === undefined) return "its verifier never started";
  if (inputs.files !== undefined) return { ...inputs, files: inputs.files };
  return observed.grading === "separate"
    ? "its verifier ran in an environment that the task defines"
    : "its verifier ran in the agent's own sandbox";
}
