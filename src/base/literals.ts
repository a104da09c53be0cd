/** A pattern for a string in Python or JavaScript. The bound keeps the search linear where a quote is never closed. */
export const STRING_LITERAL = ['"', "'", "`"]
  .map((quote) => String.raw`${quote}(?:[^${quote}\\]|\\[^]){0,20000}${quote}`)
  .join("|");

export function unquote(literal: string): string {
  return literal.slice(1, -1).replace(/\\(.)/gs, (_, character: string) => (character === "n" ? "\n" : character));
}

const STARTS_PROCESS = /\b(?:subprocess\.\w+|os\.(?:system|popen)|(?:exec|execFile|spawn)(?:Sync)?)\(/;
const NEXT_ARGUMENT = new RegExp(String.raw`[\s,[]*f?(${STRING_LITERAL})`, "gy");

/** The command lines that Python or JavaScript code starts, as far as they are written out. */
export function commandLinesIn(code: string): string[] {
  const [, ...calls] = code.split(STARTS_PROCESS);
  return calls.map((call) => Array.from(call.matchAll(NEXT_ARGUMENT), (match) => unquote(match[1] ?? "")).join(" "));
}
