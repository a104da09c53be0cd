import { isFree } from "../plan/trials.ts";
import { spendOf, type TrialLabel, type TrialRecord } from "../record/record.ts";

/** What trials have cost so far, by agent and arm. */
export interface Prices {
  note(trial: TrialRecord): void;
  /** Undefined until a trial of this agent and model has shown a cost. */
  mean(label: TrialLabel): number | undefined;
  highest(label: TrialLabel): number | undefined;
  /** Whether the price comes from the trial's own arm, and not from another. */
  isSure(label: TrialLabel): boolean;
  /** What to set aside while the trial runs beside others. */
  reserve(label: TrialLabel): number | undefined;
}

/** Times the dearest trial so far, where the gateway cannot cut trials off, since all may turn out dear at once. */
const UNSEEN_MARGIN = 10;

type Price = { total: number; count: number; highest: number; margin: number };

export function createPrices(known: TrialRecord[]): Prices {
  const seen = new Map<string, Price>();
  const keysOf = ({ agent, model, arm }: TrialLabel): string[] => [`${agent}\0${model}\0${arm}`, `${agent}\0${model}`];
  const find = (label: TrialLabel): Price | undefined =>
    isFree(label)
      ? { total: 0, count: 1, highest: 0, margin: 1 }
      : keysOf(label)
          .map((key) => seen.get(key))
          .find(Boolean);
  const prices: Prices = {
    note(trial) {
      if (trial.usage.cost_usd === null || trial.outcome === "error") return;
      const cost = spendOf(trial);
      const margin = trial.usage.source === "gateway" ? 1 : UNSEEN_MARGIN;
      for (const key of keysOf(trial)) {
        const { total, count, highest } = seen.get(key) ?? { total: 0, count: 0, highest: 0 };
        seen.set(key, { total: total + cost, count: count + 1, highest: Math.max(highest, cost), margin });
      }
    },
    mean(label) {
      const found = find(label);
      return found && found.total / found.count;
    },
    highest: (label) => find(label)?.highest,
    isSure: (label) => isFree(label) || seen.has(keysOf(label)[0] ?? ""),
    reserve(label) {
      const found = find(label);
      return found && found.highest * found.margin;
    },
  };
  for (const trial of known) prices.note(trial);
  return prices;
}

/** What these trials will cost together. Undefined if that is unknown for any. */
export function totalPrice(labels: TrialLabel[], price: (label: TrialLabel) => number | undefined): number | undefined {
  let total = 0;
  for (const label of labels) {
    const one = price(label);
    if (one === undefined) return undefined;
    total += one;
  }
  return total;
}

/**
 * Whether a round may begin beside the trials already promised. One that runs alone needs no margin, and
 * while an arm's price is unknown, one round runs alone to find it.
 */
export function roundFits(round: TrialLabel[], promised: TrialLabel[], left: number, prices: Prices): boolean {
  const all = [...round, ...promised];
  if (promised.length > 0 && !all.every(prices.isSure)) return false;
  return fits(all, left, promised.length > 0 ? prices.reserve : prices.highest);
}

export function fits(labels: TrialLabel[], left: number, price: Prices["highest"]): boolean {
  return left > 0 && (totalPrice(labels, price) ?? 0) <= left + 1e-9;
}
