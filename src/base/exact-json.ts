export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/gs;

/** Undefined where the text is not JSON. A whole number that a double would round, such as a long id, becomes text. */
export function parseExactJson(text: string): Json | undefined {
  const isLong = (token: string): boolean => /^-?[1-9]\d*$/.test(token) && !Number.isSafeInteger(Number(token));
  try {
    return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${token}"` : token)));
  } catch {
    return undefined;
  }
}

export function isJsonObject(value: unknown): value is Record<string, Json> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
