import type { PriceOptions } from "@pydantic/genai-prices";
import { sumOfKnown } from "../base/collections.ts";
import type { CallUsage } from "../gateway/model/usage.ts";
import type { Turn } from "../harbor/trajectory.ts";
import type { Usage } from "../record/record.ts";

/** The tokens' list price, from the library's bundled table. Null where it lacks the model. */
export async function estimateCost(usage: Usage, turns: Turn[], model: string | null): Promise<number | null> {
  if (model === null || !usage.input_tokens) return null;
  const priceOf = await loadPrices();
  const [provider, ...rest] = model.split("/");
  const price = (tokens: Record<string, number>): number | null =>
    (rest.length > 0 ? priceOf(tokens, rest.join("/"), { providerId: provider }) : null) ??
    priceOf(tokens, rest.at(-1) ?? model);
  const calls = turns.flatMap(({ metrics }) => (metrics ? [tokensOf(metrics)] : []));
  // Some prices rise with the length of one request, so calls are priced singly where all of them are known.
  if (sumOfKnown(calls.map((call) => call.input_tokens)) !== usage.input_tokens) {
    const { input_tokens, cached_tokens, output_tokens } = usage;
    return price({ input_tokens, cache_read_tokens: cached_tokens ?? 0, output_tokens: output_tokens ?? 0 });
  }
  const prices = calls.map(price);
  return prices.includes(null) ? null : sumOfKnown(prices);
}

/** `provider` is what the agent's model is named after, which counts where the host is no known provider's. */
export type ListPrice = (usage: CallUsage, model: string, at: { host: string; provider?: string }) => number | null;

/** Gives the list price of one call, without a wait. */
export async function loadListPrices(): Promise<ListPrice> {
  const priceOf = await loadPrices();
  const priceOfRound: ListPrice = (
    { tokens, hourCacheWrites, webSearches, serviceTier },
    model,
    { host, provider },
  ) => {
    const counts = {
      input_tokens: tokens.input,
      cache_read_tokens: tokens.cache_read,
      cache_write_tokens: tokens.cache_write,
      output_tokens: tokens.output,
      ...(hourCacheWrites && { cache_write_1h_tokens: hourCacheWrites }),
      ...(webSearches && { web_searches: webSearches }),
    };
    const priceAt = (options: PriceOptions, name = model): number | null =>
      (serviceTier ? priceOf(counts, name, { ...options, priceContext: { service_tier: serviceTier } }) : null) ??
      priceOf(counts, name, options);
    return (
      priceAt({ providerApiUrl: `https://${host}` }) ??
      (provider ? priceAt({ providerId: provider }) : null) ??
      priceAt({}, model.split("/").at(-1))
    );
  };
  return (usage, model, at) => {
    const prices = usage.rounds?.map((round) => priceOfRound(round, round.model ?? model, at));
    return prices && !prices.includes(null) ? sumOfKnown(prices) : priceOfRound(usage, model, at);
  };
}

type Price = (tokens: Record<string, number>, model: string, options?: PriceOptions) => number | null;

async function loadPrices(): Promise<Price> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  return (tokens, model, options) => {
    try {
      return calcPrice(tokens, model, options)?.total_price ?? null;
    } catch {
      // It throws on counts that contradict each other, such as more cached tokens than input.
      return null;
    }
  };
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
