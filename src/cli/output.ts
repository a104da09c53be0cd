import { jsonProgress } from "../progress/json.ts";
import { lineProgress } from "../progress/lines.ts";
import type { Progress } from "../record/events.ts";
import { plainLine } from "../report/plain.ts";
import { createRedactor, type Redactions } from "../secrets/redactor.ts";
import { hasColor } from "./color.ts";

/** All that a run prints goes through here, and so through the redactor. */
export interface Output {
  progress: Progress;
  /** To standard output. */
  result(text: string): void;
  /** To standard error. */
  note(text: string): void;
  redact(text: string): string;
}

export async function openOutput(redactions: Redactions, json: boolean): Promise<Output> {
  const redact = createRedactor(redactions).text;
  const clean = (text: string): string => redact(text).split("\n").map(plainLine).join("\n");
  const result = (text: string): void => void process.stdout.write(`${redact(text)}\n`);
  const note = (text: string): void => void process.stderr.write(`${clean(text)}\n`);
  if (json) return { progress: jsonProgress(result), result, note, redact };
  if (!process.stderr.isTTY || process.env.TERM === "dumb")
    return { progress: lineProgress(note), result, note, redact };
  const { liveProgress } = await import("../progress/live.ts");
  return { progress: liveProgress(process.stderr, hasColor(process.stderr), clean), result, note, redact };
}
