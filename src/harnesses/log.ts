import { join } from "node:path";
import { z } from "zod";
import { readJsonLines } from "../base/read.ts";
import type { Limit } from "../record/record.ts";

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
  output: string;
  failed: boolean;
}

export interface HarnessLog {
  /** Whether the model answered at least once. */
  answered?: boolean;
  /** The harness's own words for why it stopped, if it stopped on an error. */
  lastError?: string;
  /** The limit that `lastError` stands for. Harbor sees only that the harness exited with an error. */
  limit?: Limit;
  /** The requests to the model that failed in a row at the log's end. `waited`: the first was long before that end. */
  modelFault?: { attempts: number; status: number | null; message: string; waited?: boolean };
  /** MCP servers that were not connected when the agent began. */
  missingServers: string[];
  /** The skills that it could not load, with its reason. */
  missingSkills?: { name: string; reason: string }[];
  /** What the harness did that a reader of the result should know. */
  warning?: string;
  /** Every command and MCP call, where the trajectory shows only the JavaScript that made them. */
  calls: ToolCall[];
  /** The calls that a trajectory would have, by id, for a step that has none. */
  streamed: Map<string, ToolCall>;
  /** By call id: the calls that failed, with the error's text where the trajectory lacks it. */
  failures: Map<string, string | undefined>;
  /** The harness's own count, which has calls that make no turn, such as those that compact the context. */
  tokens?: { input: number; cached: number; output: number };
  /** The harness did not know the model's price, and reported a cost all the same. */
  costIsGuess?: boolean;
  /** The cost is Harbor's estimate, from the tokens. */
  costIsEstimate?: boolean;
}

/** mcpc exits with 0 when a tool fails, and says so in words or, with --json, in the result. */
export const MCPC_FAILURE: RegExp = /^✗ Tool \S+ returned an error|^ {2}"isError": true/m;

export const text = z.string().nullish();

export function eventsIn<Event>(stepDir: string, file: string, schema: z.ZodType<Event>): Event[] {
  return readJsonLines(join(stepDir, "agent", file), schema)?.items ?? [];
}

export function noteModelFault(log: HarnessLog, status: number | null | undefined, words: string): void {
  log.modelFault = { attempts: (log.modelFault?.attempts ?? 0) + 1, status: status ?? null, message: words };
}
