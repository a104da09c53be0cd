// What `check --tasks` can tell of a task from a suite, beyond what it tells of any.
import { answerIn, bareAnswer } from "../base/answer.ts";
import type { Json } from "../base/exact-json.ts";
import { expectedFrom } from "../base/match.ts";
import { fillJson, fillText } from "../base/placeholders.ts";
import { fits } from "../meter/call-rules.ts";
import { lackingSolve } from "../plan/missing.ts";
import type { ShortTask } from "../project/suite-schema.ts";
import { valuesOf } from "../trial/setup-values.ts";
import type { CheckSubject } from "./subjects.ts";
import type { CheckTrial, TriedSubject } from "./tried.ts";

/** The question as the agent of this trial met it, and the values that make up its answer, as far as they are known. */
export function askedIn({ ask, expect }: ShortTask, { trial, output }: CheckTrial): { ask: string; answers: string[] } {
  const values = valuesOf(trial);
  const solved = trial.outcome === "passed" && expect !== undefined ? answerIn(output) : undefined;
  const leaves = (value: Json | undefined): string[] =>
    typeof value === "object" ? Object.values(value ?? {}).flatMap(leaves) : value === undefined ? [] : [String(value)];
  const written = typeof expect !== "object" || Array.isArray(expect) ? expect : (expect.json ?? expect.number);
  const answer = written === undefined ? solved && expectedFrom(bareAnswer(solved)) : fillJson(written as Json, values);
  return { ask: fillText(ask, values), answers: leaves(answer as Json) };
}

/** What is left unproved where the task has no solution for this arm. */
export function unprovedIn({ task, job }: CheckSubject): string | undefined {
  const lacks = lackingSolve(task, job);
  const proved = task.setup ? "Its set-up works, and doing nothing fails." : "Doing nothing fails.";
  return lacks && `It has no ${lacks}, so nothing shows that it can be passed, or that its check is right. ${proved}`;
}

/** `tools` are those of the task's servers, in any arm. */
export function notesOnCalls({ subject, oracle }: TriedSubject, tools: string[]): string[] {
  const { uses = [], avoids = [] } = subject.task.calls ?? {};
  const cells = subject.job.appCells.flatMap(({ app }) => [...app.cells.values()]);
  const isKnown = (name: string): boolean =>
    cells.some(({ commands }) => commands.includes(name.split(" ")[0] ?? "")) || tools.some((tool) => fits(name, tool));
  const unknown = tools.length > 0 ? [...uses, ...avoids].filter((name) => !isKnown(name)) : [];
  const broken = oracle?.trial.outcome === "passed" ? (oracle.trial.call_rules ?? []).filter(({ held }) => !held) : [];
  return [
    ...unknown.map((name) => `calls names "${name}", which is no tool or command of its apps.`),
    ...broken.map(({ rule }) => `Its own solution does not keep to "${rule}" under calls.`),
  ];
}
