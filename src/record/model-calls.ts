// The ledger of a trial's model calls, as the gateway saw them. It never has a header, a body, a path or a query.
import { join } from "node:path";
import { z } from "zod";
import { lastOfEach } from "../base/collections.ts";
import { writeAtomically } from "../base/files.ts";
import { readJsonLines } from "../base/read.ts";
import { shareSchema } from "./context.ts";
import { EVIDENCE, requestSchema } from "./evidence.ts";

const count = z.number().min(0);

const tokensSchema = z.object({
  /** With the cache's reads and writes. */
  input: count,
  cache_read: count,
  cache_write: count,
  /** With the reasoning. */
  output: count,
  reasoning: count,
});

const modelCallSchema = requestSchema.pick({ at: true, ms: true, phase: true, host: true, status: true }).extend({
  id: z.string(),
  api: z.enum(["anthropic", "chat", "responses", "gemini"]),
  model: z.string().nullable(),
  /** The provider was not reached, or its answer broke off. */
  fault: requestSchema.shape.fault,
  /** Whether the answer was read to its end. */
  complete: z.boolean(),
  /** Null where the answer gave none. */
  tokens: tokensSchema.nullable(),
  cost_usd: count.nullable(),
  /** The cost is the tokens' list price, and not the provider's own figure. */
  cost_estimated: z.boolean(),
  /** Of the agent's calls: the model could choose among tools, as it cannot in a side call. */
  acts: z.boolean().optional(),
  /** The provider's fault. For one inside an HTTP 200, `status` is the one that it stands for. */
  error: z.object({ status: z.number().nullable(), message: z.string() }).optional(),
  /** Where its input tokens went. */
  context: z.array(shareSchema).optional(),
});

export type Tokens = z.output<typeof tokensSchema>;
export type ModelCallEvent = z.output<typeof modelCallSchema>;
export type ModelApi = ModelCallEvent["api"];

/** Undefined where the gateway saw none. A killed trial's file has a call once for each change, and the last holds. */
export function readModelCalls(dir: string): ModelCallEvent[] | undefined {
  const lines = readJsonLines(join(dir, EVIDENCE.modelCalls), modelCallSchema);
  return lines && lastOfEach(lines.items, ({ id }) => id);
}

export function writeModelCalls(dir: string, calls: ModelCallEvent[]): void {
  writeAtomically(join(dir, EVIDENCE.modelCalls), calls.map(lineOf).join(""));
}

export function lineOf(call: ModelCallEvent): string {
  return `${JSON.stringify(call)}\n`;
}

/** The other calls are those of judges and scripts. */
export function isAgentCall({ phase }: Pick<ModelCallEvent, "phase">): boolean {
  return phase === "agent" || phase === "leftover";
}
