import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { writeAtomically } from "../base/files.ts";
import { packagePath } from "../base/package.ts";
import type { Summary } from "./model.ts";
import { DATA_ID, type PageData, transcriptId } from "./page/data.ts";
import { placeTranscripts } from "./transcripts.ts";

export const HTML_FILE = "report.html";
export const GENERATOR = '<meta name="generator" content="connector-evals">';

const STYLES = ["theme", "tables", "charts", "trial"];

export async function writeHtml(summary: Summary, file: string): Promise<void> {
  writeAtomically(file, await renderHtml(summary, file));
}

/** The whole page. Transcripts that do not fit in it are written beside `file`, or left out where there is none. */
export async function renderHtml(summary: Summary, file?: string): Promise<string> {
  // The page gets shared, so it names folders from where it lies, not from the user's home.
  const from = resolve(dirname(file ?? "."));
  const trials = summary.trials.map((trial) => ({ ...trial, dir: relative(from, trial.dir) }));
  const errors = summary.errors.map((group) => ({
    ...group,
    example: { ...group.example, dir: relative(from, group.example.dir) },
  }));
  const { inside, beside } = await placeTranscripts(trials, from, file);
  const data: PageData = { summary: { ...summary, errors, trials }, beside };
  const script = readFileSync(packagePath("dist/report/page.js"), "utf8");
  const styles = STYLES.map((name) => readFileSync(packagePath(`src/report/page/${name}.css`), "utf8"));
  const hash = createHash("sha256").update(script).digest("base64");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}' 'strict-dynamic'">
${GENERATOR}
<title>Connector report</title>
<style>${styles.join("")}</style>
</head>
<body>
<noscript>This report needs JavaScript. For text, run: connector-evals report DIR</noscript>
${dataElement(DATA_ID, JSON.stringify(data))}
${[...inside].map(([index, json]) => dataElement(transcriptId(index), json)).join("\n")}
<script>${script}</script>
</body>
</html>
`;
}

/** With no "<" in it, nothing in the data can end its element. */
function dataElement(id: string, json: string): string {
  return `<script type="application/json" id="${id}">${json.replaceAll("<", "\\u003c")}</script>`;
}
