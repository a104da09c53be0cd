import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, extname } from "node:path";
import { InputError, messageOf } from "../base/errors.ts";
import { renderCsv } from "./csv.ts";
import { checkGate, gateCaveats, type Judgement } from "./gate.ts";
import { renderHtml } from "./html.ts";
import { renderMarkdown } from "./markdown.ts";
import type { Summary } from "./model.ts";
import { readRuns } from "./read.ts";
import { summarize } from "./summary.ts";
import { renderTable, type Terminal } from "./table.ts";

export interface ReportOptions {
  format?: "table" | "md" | "csv" | "json" | "html";
  baseline?: string;
  output?: string;
  failUnder?: number;
  against?: string;
}

/** Renders the report of these folders, writes it to `output` if there is one, and judges the gate. */
export async function makeReport(
  dirs: string[],
  options: ReportOptions,
  terminal: Terminal,
): Promise<Judgement & { text: string }> {
  const input = await readRuns(dirs);
  const against = options.against === undefined ? undefined : (await readRuns([options.against])).trials;
  const summary = summarize({ ...input, baseline: options.baseline ?? input.baseline });
  const gate = { failUnder: options.failUnder, against };
  const judgement = { failures: checkGate(input.trials, gate), caveats: gateCaveats(input.trials, gate) };
  const text = await render(summary, options, terminal, judgement);
  if (options.output !== undefined) save(options.output, text);
  return { text, ...judgement };
}

async function render(
  summary: Summary,
  { format, output }: ReportOptions,
  terminal: Terminal,
  judgement: Judgement,
): Promise<string> {
  switch (
    format ??
    extname(output ?? "")
      .slice(1)
      .toLowerCase()
  ) {
    case "md":
      return renderMarkdown(summary, judgement);
    case "csv":
      return renderCsv(summary);
    case "json":
      return `${JSON.stringify(summary, null, 2)}\n`;
    case "html":
      return renderHtml(summary, output);
    default:
      return renderTable(summary, output === undefined ? terminal : { width: 80, color: false });
  }
}

/** In place, not by a rename: the file may be a pipe or a device. */
function save(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new InputError([{ file, message: `cannot be written (${messageOf(error)}). Give --output another file.` }]);
  }
}
