import stringWidth from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";
import picocolors from "picocolors";
import { sum } from "../base/collections.ts";
import { plainLine } from "./plain.ts";
import type { Entry, Section, Tone } from "./sections/section.ts";

export type Paint = (text: string, tone?: Tone) => string;

interface Sized {
  align: "left" | "right";
  width: number;
  entries: Entry[];
}

const GAP = "  ";
const NARROWEST_PROSE = 24;

/** A section's lines. Columns that do not fit continue in a block below, which repeats the first. */
export function renderColumns({ head, rows }: Section, width: number, paint: Paint): string[] {
  const columns = head.map(({ text, align }, index): Sized => {
    const entries: Entry[] = [{ text, tone: "quiet" }, ...rows.map((row) => row[index] ?? { text: "" })];
    return { align, entries, width: widest(entries) };
  });
  const [first, ...rest] = foldHeads(columns, width);
  if (!first) return [];
  first.width = Math.min(first.width, Math.max(Math.floor(width / 2), width - widthOf(rest) - GAP.length));
  const blocks: Sized[][] = [];
  let block = [first];
  for (const column of rest) {
    const least = column.align === "left" ? Math.min(column.width, NARROWEST_PROSE) : column.width;
    if (block.length > 1 && widthOf(block) + GAP.length + least > width) {
      blocks.push(block);
      block = [first];
    }
    block.push({ ...column, width: Math.min(column.width, width - widthOf(block) - GAP.length) });
  }
  return [...blocks, block].flatMap((sized, index) => [...(index > 0 ? [""] : []), ...renderBlock(sized, paint)]);
}

export function painter(color: boolean): Paint {
  const colors = picocolors.createColors(color);
  const tones = { good: colors.green, bad: colors.red, warning: colors.yellow, quiet: colors.dim };
  return (text, tone) => (tone ? tones[tone](text) : text);
}

export function wrap(text: string, width: number): string[] {
  return wrapAnsi(plainLine(text), width, { hard: true }).split("\n");
}

function widthOf(columns: Sized[]): number {
  return sum(columns.map((column) => column.width + GAP.length)) - GAP.length;
}

/** Long headings, such as arms' names, fold sooner than they push other columns out: as little as will do. */
function foldHeads(columns: Sized[], width: number): Sized[] {
  const bodies = columns.map(({ entries }) => widest(entries.slice(1)));
  const folded = (most: number): Sized[] =>
    columns.map((column, index) => ({ ...column, width: Math.min(column.width, Math.max(bodies[index] ?? 0, most)) }));
  return [width, 20, 16, 12, 10].map(folded).find((option) => widthOf(option) <= width) ?? folded(20);
}

function widest(entries: Entry[]): number {
  return Math.max(0, ...entries.map((entry) => stringWidth(plainLine(entry.text))));
}

/** Names have no spaces, so they fold after their punctuation. */
function fold(text: string, width: number): string[] {
  if (text.includes(" ")) return wrap(text, width);
  const lines: string[] = [];
  for (const part of plainLine(text).split(/(?<=[-_,=/])/)) {
    const last = lines.at(-1);
    if (last !== undefined && stringWidth(last + part) <= width) lines.splice(-1, 1, last + part);
    else lines.push(...wrap(part, width));
  }
  return lines;
}

function renderBlock(columns: Sized[], paint: Paint): string[] {
  return (columns[0]?.entries ?? []).flatMap((_, row) => {
    const cells = columns.map(({ entries, width, align }) => {
      const { text, tone } = entries[row] ?? { text: "" };
      return { lines: fold(text, width), tone, width, align };
    });
    return Array.from({ length: Math.max(...cells.map((cell) => cell.lines.length)) }, (_, line) =>
      cells
        .map(({ lines, tone, width, align }) => {
          const text = lines[line] ?? "";
          const padding = " ".repeat(Math.max(0, width - stringWidth(text)));
          const painted = text && paint(text, tone);
          return align === "left" ? painted + padding : padding + painted;
        })
        .join(GAP)
        .trimEnd(),
    );
  });
}
