// The values that a trial's set-up printed. They are kept in its folder, so that it can be graded again.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { isJsonObject, parseExactJson } from "../base/exact-json.ts";
import { type FileContent, writeAtomically } from "../base/files.ts";
import { fillText, findValue, type Values } from "../base/placeholders.ts";
import { VALUES_FILE } from "../guest/layout.ts";
import { readValues } from "../guest/short-task/values.ts";
import { type TrialContext, TrialFault } from "./context.ts";

export const SETUP_VALUES = "setup-values.json";

/** Keeps the fields of the JSON object that a script printed, alone or after other lines. Returns whether it did. */
export function keepValues(context: TrialContext, printed: string): boolean {
  if (context.task.placeholders === undefined) return false;
  const text = printed.trim();
  const tails = [text, text.slice(text.lastIndexOf("\n{") + 1)];
  const values = tails.map(parseExactJson).find(isJsonObject);
  if (values) writeAtomically(join(context.dir, SETUP_VALUES), JSON.stringify({ ...valuesOf(context), ...values }));
  return values !== undefined;
}

/** The file from which scripts, the solution and the verifier read them. It lies where the agent never sees. */
export function valuesFiles({ dir }: TrialContext): FileContent[] {
  const file = join(dir, SETUP_VALUES);
  return existsSync(file) ? [{ path: VALUES_FILE, content: readFileSync(file) }] : [];
}

/** Ends the trial before its agent is paid, if the task uses a value that its set-up did not print. */
export function requireValues(context: TrialContext): void {
  const values = valuesOf(context);
  const missing = context.task.placeholders?.find(({ name }) => findValue(values, name) === undefined);
  if (missing === undefined) return;
  const fields = Object.keys(values).filter((name) => values[name] !== null);
  const printed =
    fields.length > 0 ? `It printed ${fields.slice(0, 20).join(", ")}` : "It printed no JSON object with a value";
  const problem = { ...missing.place(), message: `the set-up gave no value for {{${missing.name}}}. ${printed}.` };
  throw new TrialFault({ cause: "script", retryable: false, message: new InputError([problem]).message });
}

export function fillInstruction(context: TrialContext, text: string): string {
  return context.task.placeholders === undefined ? text : fillText(text, valuesOf(context));
}

export function valuesOf({ dir }: { dir: string }): Values {
  return readValues(join(dir, SETUP_VALUES));
}
