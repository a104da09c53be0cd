import { z } from "zod";
import {
  eventsIn,
  type HarnessLog,
  type LimitPatterns,
  MCPC_FAILURE,
  message,
  noteError,
  noteModelFault,
  text,
} from "./log.ts";

const LIMITS: LimitPatterns = [[/ran out of room in the (model's |available )?context (window|size)/i, "context"]];

const itemSchema = z.object({
  type: z.string(),
  status: text,
  command: text,
  aggregated_output: text,
  server: text,
  tool: text,
  arguments: z.record(z.string(), z.unknown()).catch({}),
  result: z.object({ content: z.array(z.object({ text })).nullish() }).nullish(),
  error: message,
});
const eventSchema = z.object({ type: z.string(), message: text, error: message, item: itemSchema.nullish() });

export function readCodex(stepDir: string, log: HarnessLog): void {
  for (const { type, message: words, error, item } of eventsIn(stepDir, "codex.txt", eventSchema)) {
    // It gives a status only within its message.
    if (type === "error" && words) noteModelFault(log, Number(words.match(/\bstatus:? (\d{3})\b/)?.[1]) || null, words);
    if (type === "turn.failed") noteError(log, error?.message ?? undefined, LIMITS);
    if (type === "turn.completed" || (item && item.type !== "error")) log.modelFault = undefined;
    if (type === "item.completed" && item) noteCall(item, log);
  }
}

function noteCall(item: z.output<typeof itemSchema>, log: HarnessLog): void {
  const failed = item.status !== "completed";
  if (item.type === "command_execution") {
    const output = item.aggregated_output ?? "";
    log.calls.push({
      name: "shell",
      input: { command: item.command },
      output,
      failed: failed || MCPC_FAILURE.test(output),
    });
  } else if (item.type === "mcp_tool_call") {
    const output = item.error?.message ?? item.result?.content?.map((part) => part.text).join("\n") ?? "";
    log.calls.push({ name: `mcp__${item.server}__${item.tool}`, input: item.arguments, output, failed });
  }
}
