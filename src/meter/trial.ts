import { join } from "node:path";
import { readAgentWork } from "../harbor/agent-work.ts";
import { judgeTrial } from "../harbor/outcome.ts";
import { RESULT_FILE, readResult, secondsOf, stepsOf, type TrialResult } from "../harbor/result.ts";
import type { TrialRecord } from "../record/record.ts";
import { appUseOf } from "./app-use.ts";
import type { MeterContext } from "./context.ts";
import { contextFields, corruption, errorRecord, unfinished } from "./error-record.ts";
import { readEvents } from "./events.ts";
import { faultsOf } from "./faults.ts";
import { usageOf } from "./usage.ts";

/** A heavy connector can cause this, and so can a local server's small default. Only the other arms tell which. */
const NO_ROOM = "The first request overflowed the model's context. If it does in every arm, raise the context's size.";

/** Reads a finished trial's folder. A missing or corrupt file gives the record of an error. */
export async function meterTrial(dir: string, context: MeterContext): Promise<TrialRecord> {
  try {
    const result = readResult(dir);
    if (result) return await meterResult(dir, result, context);
    return errorRecord(context, context.fault ?? unfinished(join(dir, RESULT_FILE)));
  } catch (error) {
    const fault = corruption(error);
    return errorRecord(context, context.fault ?? fault);
  }
}

export async function meterResult(dir: string, result: TrialResult, context: MeterContext): Promise<TrialRecord> {
  const work = readAgentWork(stepsOf(dir, result));
  const events = readEvents(dir);
  const verdict = judgeTrial(dir, result, work);
  const use = appUseOf(events, work, context.apps);

  const full = (verdict.reward ?? 0) >= 1;
  const requests = full ? [] : (events.requests ?? []);
  const { error, doubts } = faultsOf(context, { harbor: verdict.error, work, uses: use.apps, requests });
  const usage = await usageOf(work, context.label.model);
  if (verdict.limit === "context" && usage.turns === 0) doubts.push(NO_ROOM);
  const escaped = !context.allowEscapes && use.escapes.some(({ succeeded }) => succeeded);

  return {
    ...contextFields(context),
    outcome: error ? "error" : !full ? "failed" : escaped ? "escaped" : "passed",
    ...verdict,
    reward: error ? null : verdict.reward,
    error,
    warnings: [context, verdict, events, ...work].flatMap(({ warnings }) => warnings).concat(doubts),
    started_at: result.started_at ?? null,
    finished_at: result.finished_at ?? null,
    seconds: secondsOf(result, work),
    usage,
    ...use,
    agent_version: result.agent_info?.version ?? null,
  };
}
