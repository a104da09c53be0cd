// A harness's own event stream holds what Harbor's conversion to a trajectory drops.
import { join } from "node:path";
import { z } from "zod";
import { readJsonLines } from "./read.ts";
import type { ToolCall } from "./trajectory.ts";

export interface HarnessLog {
  /** The harness's own words for why it stopped, if it stopped on an error. */
  lastError?: string;
  /** MCP servers that were not connected when the agent began. */
  missingServers: string[];
  /** Every command and MCP call, where the trajectory shows only the JavaScript that made them. */
  calls: ToolCall[];
  /** By call id: the calls that failed, with the error's text where the trajectory lacks it. */
  failures: Map<string, string | undefined>;
}

export function readHarnessLog(stepDir: string): HarnessLog {
  const events = <T>(file: string, schema: z.ZodType<T>): T[] =>
    readJsonLines(join(stepDir, "agent", file), schema)?.items ?? [];
  const log: HarnessLog = { missingServers: [], calls: [], failures: new Map() };
  for (const event of events("claude-code.txt", claudeEvent)) noteClaude(event, log);
  for (const event of events("codex.txt", codexEvent)) noteCodex(event, log);
  for (const event of events("opencode.txt", opencodeEvent)) noteOpencode(event, log);
  return log;
}

const text = z.string().nullish();
const message = z.object({ message: text }).nullish();

const claudeEvent = z.object({
  type: z.string(),
  subtype: text,
  is_error: z.boolean().nullish(),
  result: text,
  mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).nullish(),
});

function noteClaude(event: z.output<typeof claudeEvent>, log: HarnessLog): void {
  if (event.type === "system" && event.mcp_servers) {
    log.missingServers = event.mcp_servers.filter(({ status }) => status !== "connected").map(({ name }) => name);
  }
  if (event.type !== "result") return;
  if (event.subtype?.startsWith("error")) log.lastError = `${event.subtype} ${event.result ?? ""}`.trim();
  else log.lastError = event.is_error ? (event.result ?? undefined) : undefined;
}

const codexEvent = z.object({
  type: z.string(),
  error: message,
  item: z
    .object({
      type: z.string(),
      status: text,
      command: text,
      aggregated_output: text,
      server: text,
      tool: text,
      arguments: z.record(z.string(), z.unknown()).catch({}),
      result: z.object({ content: z.array(z.object({ text })).nullish() }).nullish(),
      error: message,
    })
    .nullish(),
});

function noteCodex({ type, error, item }: z.output<typeof codexEvent>, log: HarnessLog): void {
  if (type === "turn.failed") log.lastError = error?.message ?? undefined;
  if (type !== "item.completed") return;
  const failed = item?.status !== "completed";
  if (item?.type === "command_execution") {
    log.calls.push({ name: "shell", input: { command: item.command }, output: item.aggregated_output ?? "", failed });
  } else if (item?.type === "mcp_tool_call") {
    const output = item.error?.message ?? item.result?.content?.map((part) => part.text).join("\n") ?? "";
    log.calls.push({ name: `mcp__${item.server}__${item.tool}`, input: item.arguments, output, failed });
  }
}

const opencodeEvent = z.object({
  type: z.string(),
  error: z.object({ name: text, data: message }).nullish(),
  part: z
    .object({
      callID: text,
      state: z.object({ error: text, metadata: z.object({ exit: z.number().nullish() }).nullish() }).nullish(),
    })
    .nullish(),
});

function noteOpencode({ type, error, part }: z.output<typeof opencodeEvent>, log: HarnessLog): void {
  if (type === "error") log.lastError = [error?.name, error?.data?.message].filter(Boolean).join(": ");
  if (part?.callID && (part.state?.error || part.state?.metadata?.exit)) {
    log.failures.set(part.callID, part.state.error ?? undefined);
  }
}
