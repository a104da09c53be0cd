import type { FailedTask, Finding, Summary } from "../model.ts";
import type { Tone } from "./section.ts";

/** A finding of the gate, in words. */
export interface Notice {
  label: string;
  tone?: Tone;
  text: string;
  tasks: string[];
}

const STYLES: Record<Finding["level"], Pick<Notice, "label" | "tone">> = {
  failed: { label: "Gate failed:", tone: "bad" },
  undecided: { label: "Gate cannot decide:", tone: "warning" },
  note: { label: "Gate:" },
};

export function gateNotices({ gate }: Summary): Notice[] {
  return (gate?.findings ?? []).map(({ level, text, tasks }) => ({
    ...STYLES[level],
    text,
    tasks: tasks.map((each) => `${each.task}: ${change(each)}`),
  }));
}

export function change({ before, after }: FailedTask): string {
  return [before, after].flatMap((counts) => (counts ? `${counts.passed}/${counts.scored}` : [])).join(" → ");
}
