// Where a final message gives its answer, and the forms in which that may be dressed.

const END = "End your reply with `Answer:` followed by the value alone";

/** One sentence serves every value but JSON, so that it hints at nothing and a corrected `expect` needs no new trial. */
export const ANSWER_SENTENCE = `${END}: a number with no unit, a text as it is written, or several values separated by commas.`;
export const JSON_ANSWER_SENTENCE = `${END}, as JSON.`;

const LABEL = /(?<![A-Za-z])Answer[*_`]{0,3}:/g;
const FENCE = "```";
const PAIRS = ["**", "__", "``", "*", "_", "`", '"', "'", "$"]
  .map((mark) => [mark, mark])
  .concat(["“”", "‘’", "«»", "<>"].map((marks) => [...marks]))
  .concat([
    ["\\(", "\\)"],
    ["\\[", "\\]"],
    ["\\boxed{", "}"],
    ["\\text{", "}"],
  ]);
const MOST_LAYERS = 8;

/** All that follows the last `Answer:`, less the Markdown that began before it. Undefined where there is none. */
export function answerIn(message: string): string | undefined {
  const label = [...message.matchAll(LABEL)].at(-1) ?? [...message.matchAll(new RegExp(LABEL, "gi"))].at(-1);
  if (label === undefined) return undefined;
  const end = label.index + label[0].length;
  const open = unclosedMark(message.slice(message.lastIndexOf("\n", label.index) + 1, end));
  let rest = message.slice(end).trimEnd();
  if (rest.endsWith(FENCE) && rest.split(FENCE).length % 2 === 0) rest = rest.slice(0, -FENCE.length).trimEnd();
  if (open === undefined) return rest.trim();
  if (rest.startsWith(open)) return rest.slice(open.length).trim();
  const closing = [open, `${open}.`].find((mark) => rest.endsWith(mark)) ?? "";
  return rest.slice(0, rest.length - closing.length).trim();
}

/** The text, and what is left as each layer of Markdown, quotes or punctuation comes off. Any of them may be the value. */
export function readingsOf(text: string): string[] {
  const readings: string[] = [];
  for (let left: string | undefined = text.trim(); left !== undefined; left = withoutLayer(left)?.trim()) {
    if (readings.push(left) > MOST_LAYERS) break;
  }
  const link = /^\[([^[\]]+)\]\(([^()\s]+)\)$/.exec(readings.at(-1) ?? "");
  // Some models write a hyphen that does not break, even in an id or a date.
  const plain = readings.map((reading) => reading.replace(/\\([*_#[\]$<>`])/g, "$1").replace(/[\u2010\u2011]/g, "-"));
  return [...new Set([...readings, ...plain, ...(link?.slice(1).flatMap(readingsOf) ?? [])])];
}

/** The answer with no dress at all, for a check or a message. */
export function bareAnswer(answer: string): string {
  let bare = answer.trim();
  for (let layer = 0; layer < MOST_LAYERS; layer++) bare = withoutLayer(bare)?.trim() ?? bare;
  return bare;
}

function withoutLayer(text: string): string | undefined {
  if (text.length >= 2 * FENCE.length && text.startsWith(FENCE) && text.endsWith(FENCE))
    return text.slice(FENCE.length, -FENCE.length).replace(/^\w*\n(?=\s*\S)/, "");
  // Before a number, > means "more than".
  if (/^([-*•]|>(?! \W{0,3}\d)) [^\n]*$/.test(text)) return text.slice(2);
  for (const [open = "", close = ""] of PAIRS) {
    if (text.length >= open.length + close.length && text.startsWith(open) && text.endsWith(close))
      return text.slice(open.length, -close.length);
  }
  return /[^.]\.$/.test(text) ? text.slice(0, -1) : undefined;
}

function unclosedMark(line: string): string | undefined {
  const open: string[] = [];
  const prose = line.replace(/^\s*\* |(`{1,3})[^`]+\1|(?<=[A-Za-z\d])_(?=[A-Za-z\d])/g, "");
  for (const [mark] of prose.matchAll(/\*+|_+|`+/g)) {
    if (open.at(-1) === mark) open.pop();
    else open.push(mark);
  }
  return open.at(-1);
}
