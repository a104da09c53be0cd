import { UNKNOWN } from "../format.ts";

export type Tone = "good" | "bad" | "warning" | "quiet";

export interface Entry {
  text: string;
  tone?: Tone;
}

/** A table, already in words, so that the terminal, Markdown and HTML say the same. */
export interface Section {
  title: string;
  head: { text: string; align: "left" | "right" }[];
  rows: Entry[][];
  footnotes: string[];
}

export interface Column<Row> {
  head: string;
  align?: "left";
  /** Undefined where this row has nothing to say. */
  entry(row: Row): Entry | string | undefined;
}

/** Leaves out the columns with nothing to say, and the whole section where only the first is left. */
export function section<Row>(
  title: string,
  rows: Row[],
  columns: Column<NoInfer<Row>>[],
  footnotes: string[] = [],
): Section[] {
  const filled = columns
    .map((column) => ({ column, entries: rows.map((row) => toEntry(column.entry(row))) }))
    .filter(({ entries }) => entries.some(({ text }) => text !== "" && text !== UNKNOWN));
  if (filled.length < 2) return [];
  return [
    {
      title,
      head: filled.map(({ column }) => ({ text: column.head, align: column.align ?? "right" })),
      rows: rows.map((_, index) => filled.map(({ entries }) => entries[index] ?? { text: "" })),
      footnotes,
    },
  ];
}

/** A count that is worth a column only where some row has one. */
export function ifAny(number: number, tone?: Tone): Entry | undefined {
  return number > 0 ? { text: String(number), tone } : undefined;
}

function toEntry(entry: Entry | string = ""): Entry {
  return typeof entry === "string" ? { text: entry } : entry;
}
