import { join } from "node:path";
import { z } from "zod";
import { readJsonIfIntact, readTail } from "../base/read.ts";
import { CHECK_FAULT_FILE, type CheckFault } from "../record/evidence.ts";

const faultSchema = z.object({ cause: z.enum(["answer", "cannot-start", "unreachable"]), message: z.string() });

const OUTPUT_BYTES = 64 * 1024;
/** Reward Kit calls every criterion from this method. */
const IN_CRITERION = /rewardkit[/\\]reward\.py", line \d+, in _eval_criterion/;
const RAISED = /^[ |]*((?:\w+\.)*\w*(?:Error|Exception|Timeout)\b.*)$/gm;
const UNREACHABLE = /^[\w.]*(URLError|Connect\w*Error|Timeout|SSLError|HTTP(Status)?Error: \D*(40[12378]|429|5\d\d)\b)/;
const CANNOT_START = /^(ModuleNotFound|Import)Error/;

/** Why a step's check raised, if it did. */
export function readCheckFault(stepDir: string): CheckFault | undefined {
  return readJsonIfIntact(join(stepDir, "verifier", CHECK_FAULT_FILE), faultSchema);
}

/** The same from Reward Kit's traceback, for a verifier that ran without our launcher. */
export function faultFromTraceback(output: string): CheckFault | undefined {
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
