import type { Summary } from "../model.ts";

/** What the page's writer hands to its script. */
export interface PageData {
  summary: Summary;
  /** The transcripts that are not in the page: each one's file, by its trial's index. */
  beside: { folder: string; files: Record<number, string> } | null;
}

export const DATA_ID = "data";
export const TRANSCRIPT_CALLBACK = "receive";

export function transcriptId(index: number): string {
  return `transcript-${index}`;
}
