import { join } from "node:path";
import { z } from "zod";
import { readTail } from "../../base/read.ts";
import { eventsIn, type HarnessLog, type LimitPatterns, noteError, noteModelFault, text } from "./log.ts";

const OWN_LOG = "agent/opencode/xdg-data/opencode/log/opencode.log";
const LIMITS: LimitPatterns = [
  [/^ContextOverflowError/, "context"],
  [/^MessageOutputLengthError/, "output"],
];

const eventSchema = z.object({
  type: z.string(),
  error: z
    .object({ name: text, data: z.object({ message: text, statusCode: z.number().nullish() }).nullish() })
    .nullish(),
  part: z
    .object({
      callID: text,
      state: z.object({ error: text, metadata: z.object({ exit: z.number().nullish() }).nullish() }).nullish(),
    })
    .nullish(),
});

export function readOpencode(stepDir: string, log: HarnessLog): void {
  noteRetries(stepDir, log);
  for (const { type, error, part } of eventsIn(stepDir, "opencode.txt", eventSchema)) {
    if (part?.callID && (part.state?.error || part.state?.metadata?.exit)) {
      log.failures.set(part.callID, part.state.error ?? undefined);
    }
    if (type !== "error") continue;
    const words = [error?.name, error?.data?.message].filter(Boolean).join(": ");
    if (error?.name === "APIError") noteModelFault(log, error.data?.statusCode, words);
    // An overflow is followed by an attempt to compact, and that attempt's failure is still the overflow's doing.
    if (error?.name === "APIError" || !log.lastError?.startsWith("ContextOverflowError")) noteError(log, words, LIMITS);
  }
}

/** It retries in silence, so that only its own log tells an outage from a slow agent. */
function noteRetries(stepDir: string, log: HarnessLog): void {
  for (const line of readTail(join(stepDir, OWN_LOG), 65_536)?.split("\n") ?? []) {
    const event = line.match(/^\S+ \S+ \S+ message=(loop|evaluated|"stream error") /)?.[1];
    if (event === '"stream error"') noteModelFault(log, null, line.match(/ error\.error="(.*)"/)?.[1] ?? "no answer");
    else if (event !== undefined) log.modelFault = undefined;
  }
}
