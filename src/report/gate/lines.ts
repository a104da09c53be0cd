import type { Summary } from "../model.ts";
import { plainLine } from "../plain.ts";
import { gateNotices } from "../sections/gate.ts";

/** What the gate found, for standard error. */
export function gateLines(summary: Summary): string[] {
  return gateNotices(summary)
    .flatMap(({ label, text, tasks }) => [`${label} ${text}`, ...tasks.map((task) => `  ${task}`)])
    .map(plainLine);
}
