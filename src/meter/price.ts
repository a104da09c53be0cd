import { sumOfKnown } from "../base/collections.ts";
import type { Turn } from "../harbor/trajectory.ts";
import type { Usage } from "../record/record.ts";

/** The tokens' list price, from the library's bundled table. Null where it lacks the model. */
export async function estimateCost(usage: Usage, turns: Turn[], model: string | null): Promise<number | null> {
  if (model === null || !usage.input_tokens) return null;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const [provider, ...rest] = model.split("/");
  const price = (tokens: Record<string, number>): number | null => {
    try {
      const offered = rest.length > 0 ? calcPrice(tokens, rest.join("/"), { providerId: provider }) : null;
      return (offered ?? calcPrice(tokens, rest.at(-1) ?? model))?.total_price ?? null;
    } catch {
      // It throws on counts that contradict each other, such as more cached tokens than input.
      return null;
    }
  };
  const calls = turns.flatMap(({ metrics }) => (metrics ? [tokensOf(metrics)] : []));
  // Some prices rise with the length of one request, so calls are priced singly where all of them are known.
  if (sumOfKnown(calls.map((call) => call.input_tokens)) !== usage.input_tokens) {
    const { input_tokens, cached_tokens, output_tokens } = usage;
    return price({ input_tokens, cache_read_tokens: cached_tokens ?? 0, output_tokens: output_tokens ?? 0 });
  }
  const prices = calls.map(price);
  return prices.includes(null) ? null : sumOfKnown(prices);
}

function tokensOf({ extra, ...metrics }: NonNullable<Turn["metrics"]>): Record<string, number> {
  return {
    input_tokens: metrics.prompt_tokens ?? 0,
    cache_read_tokens: metrics.cached_tokens ?? 0,
    cache_write_tokens:
      extra?.cache_creation_input_tokens ?? extra?.cache_write_input_tokens ?? extra?.cache_write_tokens ?? 0,
    output_tokens: metrics.completion_tokens ?? 0,
  };
}
