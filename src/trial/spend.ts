import { sum } from "../base/collections.ts";

/** What a run has spent, with the trials that are still running. */
export class Spend {
  /** Whether a trial has been ended for the budget's sake. */
  hasCutOff = false;
  readonly #budget: number | undefined;
  readonly #amounts = new Map<string, number>();

  constructor(budget: number | undefined) {
    this.#budget = budget;
  }

  /** What one trial, or whatever else `name` stands for, has cost so far. */
  note(name: string, usd: number): void {
    this.#amounts.set(name, Math.max(usd, this.#amounts.get(name) ?? 0));
  }

  isSpent(): boolean {
    return this.#budget !== undefined && reaches(sum([...this.#amounts.values()]), this.#budget);
  }
}

/** Sums of prices are not exact. */
export function reaches(usd: number, limit: number): boolean {
  return usd >= limit - 1e-9;
}
