import { z } from "zod";
import { eventsIn, type HarnessLog, type LimitPatterns, noteError, noteModelFault, text } from "./log.ts";

const LIMITS: LimitPatterns = [
  [/^error_max_turns/, "turns"],
  [/^error_max_budget/, "budget"],
  [/^Autocompact is thrashing|^Request too large( \(max|\.| for the API)/, "context"],
];

const count = z.number().catch(0);
const modelUsage = z.object({
  inputTokens: count,
  outputTokens: count,
  cacheReadInputTokens: count,
  cacheCreationInputTokens: count,
  costBasis: text,
});
const eventSchema = z.object({
  type: z.string(),
  subtype: text,
  is_error: z.boolean().nullish(),
  result: text,
  error: text.catch(undefined),
  error_status: z.number().nullish(),
  api_error_status: z.number().nullish(),
  terminal_reason: text,
  mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).nullish(),
  modelUsage: z.record(z.string(), modelUsage).nullish(),
});

export function readClaudeCode(stepDir: string, log: HarnessLog): void {
  for (const event of eventsIn(stepDir, "claude-code.txt", eventSchema)) {
    if (event.type === "system" && event.mcp_servers) {
      log.missingServers = event.mcp_servers.filter(({ status }) => status !== "connected").map(({ name }) => name);
    }
    if (event.subtype === "api_retry") {
      noteModelFault(log, event.error_status, `${event.error_status ?? "no answer"} (${event.error})`);
    }
    if (event.type === "assistant" && !event.error) log.modelFault = undefined;
    if (event.type === "result") noteResult(event, log);
  }
}

function noteResult(event: z.output<typeof eventSchema>, log: HarnessLog): void {
  if (event.subtype?.startsWith("error")) noteError(log, `${event.subtype} ${event.result ?? ""}`.trim(), LIMITS);
  else noteError(log, event.is_error ? (event.result ?? undefined) : undefined, LIMITS);
  if (event.terminal_reason === "api_error") noteModelFault(log, event.api_error_status, event.result ?? "");
  const models = Object.values(event.modelUsage ?? {});
  if (models.length === 0) return;
  const sum = (...keys: Exclude<keyof z.output<typeof modelUsage>, "costBasis">[]): number =>
    models.flatMap((model) => keys.map((key) => model[key])).reduce((a, b) => a + b);
  log.tokens = {
    input: sum("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
    cached: sum("cacheReadInputTokens"),
    output: sum("outputTokens"),
  };
  log.costIsGuess = models.some(({ costBasis }) => costBasis === "unknown");
}
