import { writeAtomically } from "../files.ts";
import type { Summary } from "./model.ts";
import { renderTable } from "./table.ts";

export async function writeHtml(summary: Summary, file: string): Promise<void> {
  const text = renderTable(summary, { width: 120, color: false }).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  writeAtomically(file, `<!doctype html><meta charset="utf-8"><title>connector-evals</title><pre>${text}</pre>`);
}
