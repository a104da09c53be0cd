import { join } from "node:path";
import { readJsonIfIntact, readTail } from "../base/read.ts";
import { CHECK_FAULT_FILE, type CheckFault, checkFaultSchema } from "../record/evidence.ts";
import type { Step } from "./result.ts";

/** What a step's files say about its grading, besides the reward. */
export interface Grading {
  /** Of the task's solution, where that was the agent and it failed. */
  exitCode?: string;
  /** What the verifier printed, if it gave no reward. */
  output: string;
  /** Why a check raised, if one did. */
  fault?: CheckFault;
}

const OUTPUT_BYTES = 64 * 1024;
/** Reward Kit calls every criterion from this method. */
const IN_CRITERION = /rewardkit[/\\]reward\.py", line \d+, in _eval_criterion/;
const RAISED = /^[ |]*((?:\w+\.)*\w*(?:Error|Exception|Timeout)\b.*)$/gm;
const UNREACHABLE = /^[\w.]*(URLError|Connect\w*Error|Timeout|SSLError|HTTP(Status)?Error: \D*(40[12378]|429|5\d\d)\b)/;
const CANNOT_START = /^(ModuleNotFound|Import)Error/;

export function readGrading({ dir, verifier_result }: Step): Grading {
  const output = Object.keys(verifier_result?.rewards ?? {}).length > 0 ? "" : readVerifierOutput(dir);
  return {
    exitCode: readTail(join(dir, "agent", "exit-code.txt"), 16)?.trim(),
    output,
    fault: readJsonIfIntact(join(dir, "verifier", CHECK_FAULT_FILE), checkFaultSchema) ?? faultFromTraceback(output),
  };
}

/** Why a check raised, from Reward Kit's traceback, for a verifier that ran without our launcher. */
function faultFromTraceback(output: string): CheckFault | undefined {
  const start = output.search(IN_CRITERION);
  if (start < 0) return undefined;
  const raised = Array.from(output.slice(start).matchAll(RAISED), (match) => match[1] ?? "");
  const unreachable = raised.find((line) => UNREACHABLE.test(line));
  if (unreachable) return { cause: "unreachable", message: unreachable };
  const message = raised[0] ?? "A criterion raised.";
  return { cause: CANNOT_START.test(message) ? "cannot-start" : "answer", message };
}

/** The end of what a step's verifier printed. */
export function readVerifierOutput(stepDir: string): string {
  const read = (file: string): string => readTail(join(stepDir, "verifier", file), OUTPUT_BYTES) ?? "";
  return read("test-stdout.txt") + read("test-stderr.txt");
}
