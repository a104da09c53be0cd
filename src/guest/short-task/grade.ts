import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { answerIn, bareAnswer } from "../../base/answer.ts";
import { messageOf } from "../../base/errors.ts";
import { type Expected, expectedFrom, expectedOf, mismatch, numberIn, shortly } from "../../base/match.ts";
import { fillJson, fillText, type Values } from "../../base/placeholders.ts";
import { escapeRegExp, outputExcerpt } from "../../base/strings.ts";
import { FINAL_MESSAGE_FILE } from "../layout.ts";
import { judge } from "./judge.ts";
import { run } from "./run.ts";
import { ANSWER_VARIABLE, GRADING_SPEC, type GradingSpec } from "./spec.ts";
import { NO_VALUES, readValues } from "./values.ts";
import { VERDICT_FILES } from "./verdict.ts";

/** Linux limits the length of a variable. */
const LONGEST_ANSWER = 30_000;

/** Writes the reward, and why it is 0. A fault of the task's own leaves no reward, so that the trial is an error. */
export function grade(dir: string): void {
  const { expect, truth, check, rubric }: GradingSpec = JSON.parse(readFileSync(join(dir, GRADING_SPEC), "utf8"));
  const message = readFileSync(FINAL_MESSAGE_FILE, "utf8");
  const values = readValues();
  try {
    const reasons = [
      expect === undefined ? undefined : mismatch(filled(expect, values), message),
      truth && mismatch(truthOf(join(dir, truth)), message),
      check && failureOf(join(dir, check.script), fillText(check.text, values), message),
    ].filter((reason) => reason !== undefined);
    // A judge costs money, and could not save a trial that has failed already.
    const reason = reasons.join(" ") || (rubric && judge(rubric, values, message));
    console.log(reason || "Passed.");
    if (reason) writeFileSync(VERDICT_FILES.reason, `${reason}\n`);
    writeFileSync(VERDICT_FILES.reward, reason ? "0\n" : "1\n");
  } catch (error) {
    const cause = error instanceof Error && error.cause === "unreachable" ? error.cause : "cannot-start";
    writeFileSync(VERDICT_FILES.fault, JSON.stringify({ cause, message: messageOf(error) }));
    throw error;
  }
}

function filled(expect: NonNullable<GradingSpec["expect"]>, values: Values): Expected {
  if (typeof expect !== "object" || Array.isArray(expect)) return expectedOf(fillJson(expect, values));
  if ("json" in expect) return { json: fillJson(expect.json, values) };
  if ("matches" in expect) return { matches: fillText(expect.matches, values, escapeRegExp) };
  const number = typeof expect.number === "number" ? expect.number : numberIn(fillText(expect.number, values));
  if (number === undefined) throw new Error(`${expect.number} is no number.`);
  return { ...expect, number };
}

function truthOf(script: string): Expected {
  const { code, stdout, stderr } = run(["bash", script]);
  // jq prints null for a field that is not there.
  const fault = code !== 0 ? `failed with exit code ${code}` : /^(null)?$/.test(stdout.trim()) && "printed no value";
  if (fault) throw new Error(`The command under expect ${fault}.${outputExcerpt(stderr)}`, { cause: "unreachable" });
  return expectedFrom(stdout);
}

function failureOf(script: string, text: string, message: string): string | undefined {
  const answer = bareAnswer(answerIn(message) ?? "").replaceAll("\0", "");
  const env = { [ANSWER_VARIABLE]: answer.slice(0, LONGEST_ANSWER) };
  const { code, stdout, stderr } = run(["bash", script], { env });
  // A pipe or a `!` hides the exit code of a program that is missing.
  const isMissing = new RegExp(`^${escapeRegExp(script)}: line \\d+: \\S+: command not found$`, "m").test(stderr);
  const isBroken = code === NO_VALUES || (code === 2 && run(["bash", "-n", script]).code !== 0);
  if (isMissing || isBroken) throw new Error(`The check cannot run.${outputExcerpt(stderr)}`);
  if (code === 0) return undefined;
  return `The check ${shortly(text.trim())} exited with ${code}.${outputExcerpt(stdout + stderr)}`;
}
