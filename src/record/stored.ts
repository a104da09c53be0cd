import { join } from "node:path";
import { z } from "zod";
import { readJson } from "../base/read.ts";
import { RECORD_FILE, type TrialRecord } from "./record.ts";

/** Undefined where the folder has no record. Throws CorruptFileError. */
export function readRecord(dir: string): TrialRecord | undefined {
  return readJson(join(dir, RECORD_FILE), recordSchema) as TrialRecord | undefined;
}

const text = z.string().nullable();
const number = z.number().nullable();
const texts = z.record(z.string(), z.string());

const recordSchema = z.object({
  task: z.string(),
  arm: z.string(),
  agent: z.string(),
  model: text,
  connectors: texts,
  identity: text,
  attempt: number,
  outcome: z.enum(["passed", "failed", "escaped", "error"]),
  reward: number,
  rewards: z.record(z.string(), z.number()).nullable(),
  error: z
    .object({ cause: z.string(), message: z.string(), retryable: z.boolean(), app: z.string().optional() })
    .nullable(),
  limit: text,
  warnings: z.array(z.string()),
  started_at: text,
  finished_at: text,
  seconds: z.object({ setup: number, agent: number, verifier: number, total: number }),
  usage: z.object({
    input_tokens: number,
    cached_tokens: number,
    output_tokens: number,
    cost_usd: number,
    cost_estimated: z.boolean(),
    turns: number,
  }),
  evidence: z.enum(["taps", "trajectory", "none"]),
  apps: z.array(
    z.object({
      app: z.string(),
      tools: z.array(
        z.object({
          name: z.string(),
          calls: z.number(),
          failures: z.number(),
          bytes_in: z.number(),
          bytes_out: z.number(),
          ms: number,
        }),
      ),
      tool_count: number,
      schema_bytes: number,
      skill_read: z.boolean().nullable(),
    }),
  ),
  escapes: z.array(z.object({ app: z.string(), way: z.string(), detail: z.string(), succeeded: z.boolean() })),
  marked_guessable: z.boolean(),
  agent_version: text,
  settings: texts,
} satisfies Record<keyof TrialRecord, z.ZodType>);
