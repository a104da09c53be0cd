import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { plainLine } from "./plain.ts";
import type { Entry, Section, Tone } from "./sections/section.ts";
import { sum } from "./statistics/basics.ts";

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
    return { align, entries, width: Math.max(...entries.map((entry) => stringWidth(plainLine(entry.text)))) };
  });
  const [first, ...rest] = widthOf(columns) > width ? columns.map(narrowHead) : columns;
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

export function wrap(text: string, width: number): string[] {
  return wrapAnsi(plainLine(text), width, { hard: true }).split("\n");
}

function widthOf(columns: Sized[]): number {
  return sum(columns.map((column) => column.width + GAP.length)) - GAP.length;
}

/** A long heading, such as an arm's name, folds sooner than it pushes other columns out. */
function narrowHead(column: Sized): Sized {
  const body = Math.max(...column.entries.slice(1).map((entry) => stringWidth(plainLine(entry.text))));
  return { ...column, width: Math.min(column.width, Math.max(body, 20)) };
}

function renderBlock(columns: Sized[], paint: Paint): string[] {
  return (columns[0]?.entries ?? []).flatMap((_, row) => {
    const cells = columns.map(({ entries, width, align }) => {
      const { text, tone } = entries[row] ?? { text: "" };
      return { lines: wrap(text, width), tone, width, align };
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
