import { painter, renderColumns } from "../report/columns.ts";
import { plainLine } from "../report/plain.ts";
import type { Section } from "../report/sections/section.ts";
import { hasColor } from "./color.ts";

/** Text from an agent or a server must not control the terminal. */
export function plainText(text: string): string {
  return text.split("\n").map(plainLine).join("\n");
}

export function printNote(text: string): void {
  console.error(plainText(text));
}

/** Tables and blocks of lines for standard output, with an empty line between them. */
export function renderBlocks(blocks: (string[] | Section)[]): string {
  const { stdout } = process;
  const paint = painter(hasColor(stdout));
  const width = Math.max(40, stdout.columns ?? 160);
  return blocks
    .map((block) => (Array.isArray(block) ? block.map(plainLine) : renderColumns(block, width, paint)).join("\n"))
    .filter((text) => text !== "")
    .join("\n\n");
}
