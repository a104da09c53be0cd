import { calcPrice } from "@pydantic/genai-prices";
import { expect } from "vitest";

/** The record's `usage` that equals what the scripted model billed for these requests. */
export function ledgerOf(requests) {
  const billed = requests.filter(({ usage }) => usage);
  const total = (of) => billed.reduce((sum, request) => sum + of(request), 0);
  const listPrice = ({ model, usage: { input, cached, output } }) =>
    calcPrice(
      { input_tokens: input, cache_read_tokens: cached, output_tokens: output },
      model,
      model.includes("/") ? { providerId: "openrouter" } : {},
    ).total_price;
  return {
    source: "gateway",
    calls: billed.length,
    input_tokens: total(({ usage }) => usage.input),
    cached_tokens: total(({ usage }) => usage.cached),
    output_tokens: total(({ usage }) => usage.output),
    cost_usd: expect.closeTo(
      total((request) => request.usage.cost ?? listPrice(request)),
      12,
    ),
    cost_estimated: billed.some(({ usage }) => usage.cost === undefined),
  };
}
