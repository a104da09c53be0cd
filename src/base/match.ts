// Matching forgives form and never content: an answer that holds anything besides the value fails.
import { isDeepStrictEqual } from "node:util";
import { answerIn, readingsOf } from "./answer.ts";
import { isJsonObject, type Json, parseExactJson } from "./exact-json.ts";

type Item = string | number;
export type Expected = Item | Item[] | { matches: string } | { number: number; within?: number } | { json: Json };

const CURRENCY = "(?:(?:US|CA?|AU?)?\\$|[€£¥₹₩]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR)";
const NUMBER = new RegExp(
  `^([-+]?)(?:${CURRENCY} ?|#)?(-?)((?:[1-9]\\d{0,2}(?:,\\d{3})+|\\d+)(?:\\.\\d+)?|\\.\\d+)(?: ?(?:%|${CURRENCY}))?$`,
);
const SEPARATOR = /([,;] ?and |[,;\n]| and )/;
const BULLET = /^\s*(?:[-*+•]|\d{1,4}[.)]) /;
/** The groups of digits in the largest number that a double holds exactly. */
const NUMBER_PIECES = 6;
const MOST_SHOWN = 300;
/** A double holds any number of this many digits. */
export const EXACT_DIGITS = 15;

/** Why the final message does not give the expected answer. Undefined if it does. */
export function mismatch(expected: Expected, message: string): string | undefined {
  const answer = answerIn(message);
  if (answer !== undefined && matches(expected, answer)) return undefined;
  const came =
    answer !== undefined
      ? `got ${shortly(answer)}`
      : message.trim() === ""
        ? "but there was no final message"
        : `but the final message has no "Answer:". It is ${shortly(message.trim())}`;
  return `Expected ${describe(expected)}, ${came}.`;
}

export function matches(expected: Expected, answer: string): boolean {
  const readings = readingsOf(answer);
  if (typeof expected !== "object") {
    // The agent is told to leave out the unit, which a truth such as "$12.50" still has.
    const amount = typeof expected === "string" ? amountIn(expected) : undefined;
    const isAmount = (reading: string): boolean => /^-?[\d,.]+$/.test(reading) && numberIn(reading) === amount;
    return keysOf(answer).includes(keyOf(expected)) || (amount !== undefined && readings.some(isAmount));
  }
  if (Array.isArray(expected)) return readings.some((reading) => isList(expected, reading));
  if ("json" in expected) return readings.some((reading) => isDeepStrictEqual(parseExactJson(reading), expected.json));
  if ("matches" in expected) return readings.some((reading) => anchored(expected.matches).test(reading));
  // 0.1 + 0.2 is a little more than 0.3.
  const reach = expected.within ? expected.within + Math.abs(expected.number) * 4 * Number.EPSILON : 0;
  return readings.some(
    (reading) => Math.abs((numberIn(reading) ?? Number.NaN) - expected.number) <= reach * (1 + 1e-12),
  );
}

/** Throws a SyntaxError for a bad pattern, such as `a)|(b`, which would be whole only inside the anchors. */
export function anchored(pattern: string): RegExp {
  return new RegExp(`^(?:${new RegExp(pattern).source})$`);
}

/** What a command printed, as the truth: JSON as it is, several lines as a list, and anything else as a text. */
export function expectedFrom(printed: string): Expected {
  const read = (text: string): Json => (/^[["{]|^-?[\d.]+$/.test(text) ? (parseExactJson(text) ?? text) : text);
  const whole = read(printed.trim());
  const lines = printed.split("\n").flatMap((line) => line.trim() || []);
  return expectedOf(whole === printed.trim() && lines.length > 1 ? lines.map(read) : whole);
}

/** The expectation that a value stands for. */
export function expectedOf(value: Json): Expected {
  const isItem = (item: Json): boolean => !Array.isArray(item) && !isJsonObject(item);
  const itemOf = (item: Json): Item => (typeof item === "number" ? item : String(item));
  if (isItem(value)) return itemOf(value);
  return Array.isArray(value) && value.every(isItem) ? value.map(itemOf) : { json: value };
}

export function numberIn(text: string): number | undefined {
  const digits = digitsIn(text);
  return digits === undefined ? undefined : Number(digits);
}

/** The number in a text that its currency, percent sign or commas show to be no id or version. */
export function amountIn(text: string): number | undefined {
  return /[,%$€£¥]/.test(text) && text.replace(/\D/g, "").length <= EXACT_DIGITS ? numberIn(text) : undefined;
}

/** A number as it is written, less its unit and commas. */
function digitsIn(text: string): string | undefined {
  const [, before, after, digits] = NUMBER.exec(text.replace(/[−–]/, "-").replace(/\u00a0|\u202f/g, " ")) ?? [];
  if (digits === undefined || (before && after)) return undefined;
  return `${before}${after}${digits.replaceAll(",", "")}`;
}

/** Each item once, in any order, and nothing else. An item may hold a separator itself, so the longest goes first. */
function isList(items: Item[], text: string): boolean {
  if (items.length === 0) return /^(|none|\[ ?\])$/i.test(text);
  const parsed = parseExactJson(text);
  const parts = Array.isArray(parsed)
    ? parsed.flatMap((item) => [typeof item === "string" ? item : JSON.stringify(item), "\n"])
    : text.split(SEPARATOR);
  const left = new Map<string, number>();
  for (const key of items.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  const longest = items.reduce<number>(
    (most, item) => Math.max(most, typeof item === "number" ? 2 * NUMBER_PIECES : item.split(SEPARATOR).length + 1),
    0,
  );
  const take = (at: number): number | undefined => {
    for (let count = Math.min(longest - 1, parts.length - at); count > 0; count--) {
      if (count % 2 === 0) continue;
      const piece = parts.slice(at, at + count).join("");
      const key = [piece, piece.replace(BULLET, "")].flatMap(keysOf).find((each) => left.get(each));
      if (key === undefined) continue;
      left.set(key, (left.get(key) ?? 0) - 1);
      return count;
    }
    return parts[at]?.trim() === "" ? 1 : undefined;
  };
  for (let at = 0; at < parts.length; ) {
    const taken = take(at);
    if (taken === undefined)
      return parsed === undefined && /^\[[^[].*\]$/s.test(text) && isList(items, text.slice(1, -1));
    at += taken + 1;
  }
  return [...left.values()].every((count) => count === 0);
}

/** Two values are the same if their keys are. */
function keyOf(item: Item): string {
  if (typeof item === "number") return `number ${item}`;
  const plain = item.normalize("NFC").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").trim();
  return `text ${plain.toLowerCase().replace(/(?<=[^.])\.$/, "")}`;
}

function keysOf(text: string): string[] {
  return readingsOf(text).flatMap((reading) =>
    [reading, numberIn(reading) ?? [], digitsIn(reading) ?? []].flat().map(keyOf),
  );
}

function describe(expected: Expected): string {
  if (typeof expected !== "object") return shortly(expected);
  if (Array.isArray(expected)) return `${shortly(expected)} in any order`;
  if ("json" in expected) return `the JSON ${shortly(expected.json)}`;
  if ("matches" in expected) return `a match of /${expected.matches}/`;
  return expected.within ? `${expected.number} within ${expected.within}` : String(expected.number);
}

/** Cut between words, since the scrub would not know half a secret. */
export function shortly(value: Json): string {
  const text = JSON.stringify(value);
  return text.length <= MOST_SHOWN ? text : `${text.slice(0, MOST_SHOWN).replace(/[^ ,]*$/, "")}…`;
}
