// What we read of Harbor's trajectory format. `extra` is free-form, so a surprise there is dropped, not refused.
import { z } from "zod";

const text = z.string().nullish();
const amount = z.number().nonnegative().nullish();
const extra = <Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodCatch<z.ZodOptional<z.ZodNullable<z.ZodObject<Shape>>>> => z.object(shape).nullish().catch(undefined);

const content = z
  .union([z.string(), z.array(z.object({ text })).transform((parts) => parts.map((part) => part.text).join("\n"))])
  .nullish();
const exit = extra({ exit_code: z.number().nullish() });
const resultDetails = {
  tool_result_is_error: z.boolean().nullish(),
  tool_result_metadata: extra({ raw_tool_result: extra({ content }) }),
};

const stepSchema = z.object({
  source: z.enum(["user", "agent", "system"]),
  timestamp: text,
  message: content,
  model_name: text,
  llm_call_count: amount,
  tool_calls: z
    .array(
      z.object({
        tool_call_id: text,
        function_name: z.string(),
        arguments: z.record(z.string(), z.unknown()).catch({}),
      }),
    )
    .nullish(),
  observation: z
    .object({ results: z.array(z.object({ source_call_id: text, content, extra: extra(resultDetails) })) })
    .nullish(),
  metrics: z
    .object({
      prompt_tokens: amount,
      cached_tokens: amount,
      completion_tokens: amount,
      cost_usd: amount,
      extra: extra({
        cache_creation_input_tokens: amount,
        cache_write_input_tokens: amount,
        cache_write_tokens: amount,
        reasoning_tokens: amount,
      }),
    })
    .nullish(),
  extra: extra({
    ...resultDetails,
    is_sidechain: z.boolean().nullish(),
    api_call_id: text,
    requestId: text,
    tool_metadata: exit,
    tool_call_details: z.record(z.string(), z.object({ metadata: exit })).nullish(),
  }),
});

export const atifSchema = z.object({
  session_id: text,
  agent: z.object({ name: text, model_name: text }).nullish(),
  steps: z.array(stepSchema),
  final_metrics: z
    .object({
      total_prompt_tokens: amount,
      total_cached_tokens: amount,
      total_completion_tokens: amount,
      total_cost_usd: amount,
      extra: extra({ cost_source: text }),
    })
    .nullish(),
  get subagent_trajectories(): z.ZodOptional<z.ZodNullable<z.ZodArray<typeof atifSchema>>> {
    return z.array(atifSchema).nullish();
  },
});

export type Atif = z.output<typeof atifSchema>;
export type AtifStep = z.output<typeof stepSchema>;
