import { join } from "node:path";
import { readTail } from "../base/read.ts";
import { allTurns, readAgentWork } from "../harbor/agent-work.ts";
import { readResult, type Step, stepsOf } from "../harbor/result.ts";
import type { Turn } from "../harbor/trajectory.ts";
import { readVerifierOutput } from "../harbor/verifier.ts";
import { corruption } from "./error-record.ts";

export interface Transcript {
  turns: {
    source: "user" | "agent" | "system";
    text: string;
    delegated: boolean;
    context_tokens: number | null;
    calls: { name: string; input: string; output: string; failed: boolean }[];
  }[];
  verifier_output: string;
  truncated: boolean;
}

/** `text` and `total` are in characters. */
const LIMIT = { turns: 500, calls: 50, text: 4000, total: 400_000 };

/** What a report shows of one trial. It is bounded, whatever the size of the trial's files. */
export async function readTranscript(dir: string): Promise<Transcript> {
  const { steps, turns } = readTurns(dir);
  const shown = turns.length > LIMIT.turns ? turns.toSpliced(LIMIT.turns / 2, turns.length - LIMIT.turns) : turns;
  const texts = shown.reduce((sum, turn) => sum + 1 + 2 * Math.min(turn.calls.length, LIMIT.calls), 1);
  let truncated = shown !== turns || shown.some((turn) => turn.calls.length > LIMIT.calls);
  const clip = (text: string, length = Math.min(LIMIT.text, LIMIT.total / texts)): string => {
    if (text.length <= length) return text;
    truncated = true;
    const half = Math.ceil(length / 2);
    return `${text.slice(0, half)}\n…\n${text.slice(-half)}`;
  };
  const clipped = shown.map(({ source, text, delegated, metrics, repeat, calls }) => ({
    source,
    text: clip(text),
    delegated,
    context_tokens: repeat ? null : (metrics?.prompt_tokens ?? null),
    calls: calls.slice(0, LIMIT.calls).map(({ name, input, output, failed }) => ({
      name: name.slice(0, 200),
      input: clip(JSON.stringify(input)),
      output: clip(output),
      failed,
    })),
  }));
  const verifier_output = clip(steps.map((step) => readVerifierOutput(step.dir)).join("\n"), 2 * LIMIT.text);
  return { turns: clipped, verifier_output, truncated };
}

function readTurns(dir: string): { steps: Step[]; turns: Turn[] } {
  let steps: Step[] = [{ dir }];
  try {
    const result = readResult(dir);
    if (result) steps = stepsOf(dir, result);
    const solutions = steps.flatMap((step) => readTail(join(step.dir, "agent", "oracle.txt"), LIMIT.total) || []);
    return { steps, turns: allTurns(readAgentWork(steps)).concat(solutions.map((text) => note("agent", text))) };
  } catch (error) {
    return { steps, turns: [note("system", corruption(error).message)] };
  }
}

function note(source: Turn["source"], text: string): Turn {
  return { source, text, delegated: false, model: null, metrics: null, repeat: false, calls: [] };
}
