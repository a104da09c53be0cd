/** About what tokenizers make one token: a word, three digits, a few signs, a line's end, or a letter of another script. */
const TOKEN =
  /[A-Z]?[a-z]{1,10}|[A-Z]{1,5}|\d{1,3}|_(?![a-z])|[!-/:-@[-^`{-~]{1,3}|\n\s*|[À-\u052f]{1,4}|[^\0-\u052f]/g;

/** An estimate of a text's tokens. It only divides the provider's own count, so no model's vocabulary is needed. */
export function weigh(text: string): number {
  let count = 0;
  while (TOKEN.test(text)) count++;
  return count;
}

/** Whole numbers in the proportions of `weights`, which add up to `total`. */
export function apportion(total: number, weights: number[]): number[] {
  const all = weights.reduce((sum, weight) => sum + weight, 0) || 1;
  let [sofar, given] = [0, 0];
  return weights.map((weight) => {
    sofar += weight;
    const share = Math.round((total * sofar) / all) - given;
    given += share;
    return share;
  });
}
