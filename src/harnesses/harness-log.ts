import { readClaudeCode } from "./logs/claude-code.ts";
import { readCodex } from "./logs/codex.ts";
import type { HarnessLog } from "./logs/log.ts";
import { readOpencode } from "./logs/opencode.ts";

/** A harness's own event stream holds what Harbor's conversion to a trajectory drops. */
export function readHarnessLog(stepDir: string): HarnessLog {
  const log: HarnessLog = { missingServers: [], calls: [], failures: new Map() };
  for (const read of [readClaudeCode, readCodex, readOpencode]) read(stepDir, log);
  return log;
}
