import type { Variables } from "../project/model.ts";
import type { Limit } from "../record/record.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { geminiCli } from "./gemini-cli.ts";
import type { Harness } from "./harness.ts";
import type { HarnessLog } from "./log.ts";
import { opencode } from "./opencode.ts";

const ALL = [claudeCode, codex, geminiCli, opencode];

export const HARNESSES: Map<string, Harness> = new Map(ALL.map((harness) => [harness.name, harness]));

/** What model providers answer, which every harness passes on. */
const PROVIDER_LIMITS: Harness["limits"] = [
  [/prompt is too long|context_length_exceeded|maximum context length/i, "context"],
  [/exceeds the (model's |available )?context (window|size)/i, "context"],
  [/reason: max_output_tokens/, "output"],
];

/** A harness's own log holds what Harbor's conversion to a trajectory drops. Its file tells which harness ran. */
export function readHarnessLog(stepDir: string): HarnessLog {
  const log: HarnessLog = { missingServers: [], calls: [], streamed: new Map(), failures: new Map() };
  for (const harness of ALL) harness.readLog(stepDir, log);
  return { ...log, limit: limitIn(log.lastError ?? "") };
}

/** The limit that a harness's or a provider's error stands for. */
export function limitIn(error: string): Limit | undefined {
  const limits = [...ALL.flatMap((harness) => harness.limits), ...PROVIDER_LIMITS];
  return limits.find(([pattern]) => pattern.test(error))?.[1];
}

export function readLoginFiles(env: Variables): unknown[] {
  return ALL.map((harness) => harness.readLoginFile?.(env));
}
