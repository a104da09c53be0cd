import { stripVTControlCharacters } from "node:util";

/** Text from an agent or a user as one line, with nothing in it that a terminal obeys or that reorders its neighbours. */
export function plainLine(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ");
}
