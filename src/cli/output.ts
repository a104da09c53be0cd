import { plainLine } from "../report/plain.ts";

/** Text from an agent or a server must not control the terminal. */
export function plainText(text: string): string {
  return text.split("\n").map(plainLine).join("\n");
}

export function printNote(text: string): void {
  console.error(plainText(text));
}
