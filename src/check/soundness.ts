import { join } from "node:path";
import { readFolder } from "../project/folder.ts";
import { lastWords } from "../run/trial/last-words.ts";
import { WORKDIR } from "../sandbox/layout.ts";
import type { TaskResult } from "./model.ts";
import { faultsOfInstruction, promptHolds } from "./prompt.ts";
import type { Attempt, Tried } from "./tried.ts";

/** Harbor brings the working folder back, so that what the solution wrote can be told from what was there. */
export const ANSWERS = { source: WORKDIR, destination: "workspace" };

export function judgeTask({ subject, oracle, nop, obstacle }: Tried, tools: string[]): TaskResult {
  const { job, task } = subject;
  const errors = [oracle, nop].flatMap((attempt) => attempt?.trial.error?.message ?? []);
  const solved = oracle?.trial.outcome === "passed";
  const uncalled = solved && !task.guessable ? oracle.trial.apps.filter(({ tools: used }) => used.length === 0) : [];
  const faults = [
    ...faultsOfInstruction(subject, tools),
    oracle?.trial.outcome === "failed" && `Its solution does not pass.${lastWords(oracle.output)}`,
    oracle?.trial.outcome === "escaped" &&
      `Its solution goes around the connector, through ${oracle.trial.escapes[0]?.detail}.`,
    nop?.trial.outcome === "passed" && "It passes when the agent does nothing. Make its check stricter.",
    ...uncalled.map(({ app }) => `Its solution makes no call to ${app}. Fetch the answer through the connector.`),
    solved &&
      nop &&
      !task.guessable &&
      promptHolds(subject, answersOf(oracle, nop)) &&
      "The expected answer is in the prompt. Ask for something that only the app knows.",
  ].filter((fault) => typeof fault === "string");
  const untried = oracle && nop ? [] : [obstacle ?? "It did not run."];
  const status =
    faults.length > 0 ? "unsound" : errors.length > 0 ? "error" : untried.length > 0 ? "not checked" : "sound";
  return { task: task.name, arm: job.arm, status, faults: [...new Set([...faults, ...errors, ...untried])] };
}

/** The values in the files that the solution made. */
function answersOf(oracle: Attempt, nop: Attempt): string[] {
  const [made = [], given = []] = [oracle, nop].map(({ trial }) =>
    readFolder(join(trial.dir, "artifacts", ANSWERS.destination)),
  );
  const isNew = (path: string): boolean => !given.some((file) => file.path === path && file.content.length > 0);
  return made.filter(({ path }) => isNew(path)).flatMap(({ content }) => valuesIn(String(content)));
}

function valuesIn(text: string): string[] {
  const leaves = (value: unknown): string[] =>
    typeof value === "object" && value !== null ? Object.values(value).flatMap(leaves) : [String(value)];
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  try {
    return /^\s*[[{]/.test(text) ? leaves(JSON.parse(text)) : lines;
  } catch {
    return lines;
  }
}
