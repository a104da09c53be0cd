import type { Step } from "../harbor/result.ts";
import { limitIn } from "../harnesses/harnesses.ts";
import type { HarnessLog } from "../harnesses/log.ts";
import { isAgentCall, type ModelCallEvent } from "../record/model-calls.ts";

/** A harness that waits this long after a fault has lost its time to the provider. */
const LONG_WAIT_MS = 30_000;

export function wasAnswered({
  error,
  complete,
  tokens,
}: Pick<ModelCallEvent, "error" | "complete" | "tokens">): boolean {
  return !error && (complete || tokens !== null);
}

/**
 * The harness's log, corrected by what the provider itself answered in this step. The log still speaks where the gateway
 * saw no fault: a login may fail elsewhere, and a harness may refuse an answer that looks sound.
 */
export function withProviderFaults(
  { log, agent_execution: span }: Pick<Step, "agent_execution"> & { log: HarnessLog },
  ledger: ModelCallEvent[] = [],
): HarnessLog {
  const [began, ended] = [Date.parse(span?.started_at ?? ""), Date.parse(span?.finished_at ?? "") || Infinity];
  const calls = ledger.filter((call) => isAgentCall(call) && call.at >= began && call.at <= ended);
  const [first] = calls;
  if (first === undefined) return log;
  if (calls.every(({ status, error }) => status === null && !error) && ended - first.at >= LONG_WAIT_MS) {
    return { ...log, modelFault: { attempts: calls.length, status: null, message: "No answer came.", waited: true } };
  }

  // A side call, as for a title, neither ends the agent's work nor mends it. Some agents are offered no tools at all.
  const hasTools = calls.some(({ acts }) => acts);
  const isOwn = ({ acts }: ModelCallEvent): boolean => acts === true || !hasTools;
  // An answer that was still coming when the time ran out has mended the faults before it.
  const wasAccepted = ({ status, error }: ModelCallEvent): boolean => status === 200 && !error;
  const lastAnswered = calls.findLastIndex((call) => isOwn(call) && (wasAnswered(call) || wasAccepted(call)));
  const answered = log.answered || lastAnswered >= 0;
  const failed = calls.slice(lastAnswered + 1).filter(({ error }) => error);
  const own = failed.findLast(isOwn);
  // A failed attempt to compact the context is the doing of what came before it.
  const last = own ?? (calls.at(-1)?.error ? failed.at(-1) : undefined);
  if (!last?.error) return { ...log, answered };
  const { status, message } = last.error;
  const waited = ended - (failed[0] ?? last).at >= LONG_WAIT_MS;
  const modelFault = { status, message, attempts: failed.length, waited };
  if (!own) return { ...log, answered, modelFault: log.lastError ? modelFault : log.modelFault };
  return { ...log, answered, modelFault, lastError: log.lastError ?? message, limit: log.limit ?? limitIn(message) };
}
