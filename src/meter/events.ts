import { join } from "node:path";
import { z } from "zod";
import { readJsonLines } from "../base/read.ts";
import { type CallEvent, EVIDENCE, REFUSALS, type RequestEvent } from "../record/evidence.ts";

/** A list is undefined where the trial had no taps, or no gateway. */
export interface Events {
  calls?: CallEvent[];
  requests?: RequestEvent[];
  warnings: string[];
}

/** The agent can write to the file of calls, and a killed tap leaves half a line, so every line is checked. */
export function readEvents(dir: string): Events {
  const warnings: string[] = [];
  const read = <T extends { at: number }>(file: string, schema: z.ZodType<T>): T[] | undefined => {
    const lines = readJsonLines(join(dir, file), schema);
    if (lines?.dropped) warnings.push(`${file}: ${lines.dropped} unreadable line(s) were left out.`);
    return lines?.items.sort((a, b) => a.at - b.at);
  };
  return { calls: read(EVIDENCE.calls, callEvent), requests: read(EVIDENCE.requests, requestEvent), warnings };
}

const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER);
const name = z.string().transform((text) => text.slice(0, 200));
const traffic = { at: amount, ms: amount, bytes_in: amount, bytes_out: amount };
const server = { app: name, server: name };
const command = { at: amount, apps: z.array(name), command: name, words: z.array(name) };

const callEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("tools"), at: amount, ...server, tools: amount, schema_bytes: amount }),
  z.object({ type: z.literal("mcp"), ...traffic, ...server, tool: name, failed: z.boolean() }),
  z.object({ type: z.literal("cli"), ...traffic, ...command, code: z.number(), escape: z.boolean() }),
  z.object({ type: z.literal("refused"), ...command }),
]);

const requestFields = z.object({
  ...traffic,
  phase: z.enum(["setup", "probe", "agent", "teardown", "verifier", "cleanup", "leftover"]),
  host: name,
  port: amount,
  method: name,
  status: amount.nullable(),
  app: name.nullable(),
  fault: z.enum(["blocked", "dns", "refused", "tls", "timeout", "reset"]).nullable(),
  escape: z.enum(["closed-host", "unaccounted"]).nullable(),
  refusal: z.enum(REFUSALS).optional(),
  hint: z.string().optional(),
  not_retried: z.literal(true).optional(),
  no_token: z.literal(true).optional(),
} satisfies Record<keyof RequestEvent, z.ZodType>);

// A stored run may mark a rate limit with a field of its own.
const requestEvent = requestFields
  .extend({ rate_limited: z.literal(true).optional() })
  .transform(
    ({ rate_limited, ...event }): RequestEvent => (rate_limited ? { ...event, refusal: "rate limit" } : event),
  );
