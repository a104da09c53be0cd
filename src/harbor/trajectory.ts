import type { TrajectoryQuirks } from "../harnesses/harness.ts";
import { type HarnessLog, MCPC_FAILURE, type ToolCall } from "../harnesses/log.ts";
import type { Atif, AtifStep } from "./atif.ts";

export interface Turn {
  source: AtifStep["source"];
  text: string;
  delegated: boolean;
  model: string | null;
  metrics: AtifStep["metrics"];
  /** A further part of the model call before it, whose metrics it may repeat. */
  repeat: boolean;
  calls: ToolCall[];
}

/** A trajectory's steps in one shape for every harness, followed by those of its nested trajectories. */
export function turnsOf(atif: Atif, log: HarnessLog, quirks: TrajectoryQuirks, nested = false): Turn[] {
  let previous: AtifStep | undefined;
  const turns = atif.steps.map((step): Turn => {
    const repeat = step.source === "agent" && previous !== undefined && isSameModelCall(previous, step);
    if (step.source === "agent" && step.metrics) previous = step;
    return {
      // A harness may write its own errors as messages of a model with this name.
      source: step.model_name === "<synthetic>" ? "system" : step.source,
      text: step.message ?? "",
      delegated: nested || step.extra?.is_sidechain === true,
      model: step.model_name ?? atif.agent?.model_name ?? null,
      metrics: quirks.partialTokens ? withAllTokens(step.metrics) : step.metrics,
      repeat,
      calls: callsOf(step, log, quirks),
    };
  });
  return turns.concat((atif.subagent_trajectories ?? []).flatMap((child) => turnsOf(child, log, quirks, true)));
}

function withAllTokens(metrics: AtifStep["metrics"]): AtifStep["metrics"] {
  if (!metrics) return metrics;
  return {
    ...metrics,
    prompt_tokens: (metrics.prompt_tokens ?? 0) + (metrics.extra?.cache_write_tokens ?? 0),
    completion_tokens: (metrics.completion_tokens ?? 0) + (metrics.extra?.reasoning_tokens ?? 0),
  };
}

function isSameModelCall(previous: AtifStep, step: AtifStep): boolean {
  const idOf = ({ extra }: AtifStep): string | null | undefined => extra?.api_call_id ?? extra?.requestId;
  if (idOf(step)) return idOf(step) === idOf(previous);
  // A context grows with every call, so equal counts are one call, unless the step says that it made its own.
  return (
    !step.llm_call_count &&
    Boolean(step.metrics?.prompt_tokens) &&
    step.metrics?.prompt_tokens === previous.metrics?.prompt_tokens &&
    step.metrics?.completion_tokens === previous.metrics?.completion_tokens
  );
}

function callsOf(step: AtifStep, log: HarnessLog, { failuresHaveNoResult }: TrajectoryQuirks): ToolCall[] {
  const results = new Map(step.observation?.results.map((result) => [result.source_call_id ?? null, result]));
  // The log's own calls have no id, so a failure among them is found by its output.
  const failedOutputs = log.calls.flatMap(({ failed, output }) => (failed && output.trim()) || []);
  return (step.tool_calls ?? []).map((call) => {
    const id = call.tool_call_id ?? "";
    const result = results.get(id) ?? results.get(null);
    const extra = result?.extra ?? step.extra;
    const exit = step.extra?.tool_call_details?.[id]?.metadata ?? step.extra?.tool_metadata;
    // Where there is a raw result, `content` has the output twice. The raw result is what the model saw.
    const output = log.failures.get(id) ?? extra?.tool_result_metadata?.raw_tool_result?.content ?? result?.content;
    return {
      name: call.function_name,
      input: call.arguments,
      output: output ?? "",
      failed:
        log.failures.has(id) ||
        MCPC_FAILURE.test(output ?? "") ||
        failedOutputs.some((words) => showsOutput(output ?? "", words)) ||
        (failuresHaveNoResult && !result) ||
        Boolean(extra?.tool_result_is_error || exit?.exit_code) ||
        /^(Process exited with code|Exit code:?) -?[1-9]/m.test(output?.slice(0, 200) ?? ""),
    };
  });
}

/** A script prints a tool's output as it is, or within JSON. */
function showsOutput(printed: string, output: string): boolean {
  const quoted = [output, `${output}\n`].map((text) => JSON.stringify(text));
  return printed.trimEnd().endsWith(`\n${output}`) || quoted.some((text) => printed.includes(text));
}
