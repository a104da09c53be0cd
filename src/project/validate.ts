import { z } from "zod";
import { InputError, type Place, type Problem } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import type { ParsedFile } from "./document.ts";
import type { KeyPath, Source } from "./model.ts";

/**
 * Checks a file's shape and fills its defaults. An unknown key is added to `problems` and then ignored, so that the
 * mistakes behind it are listed in the same go. Any other mistake throws. With `narrow`, a value that may take several
 * forms is judged by the one that it has.
 */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  { data, source }: ParsedFile,
  problems: Problem[],
  { narrow = false } = {},
): z.output<Schema> {
  const result = schema.safeParse(data, { error: explain });
  if (result.success) return result.data;
  const issues = narrow ? result.error.issues.flatMap(narrowed) : result.error.issues;
  const found = issues.flatMap((issue) => describe(issue, source));
  if (issues.some((issue) => issue.code !== "unrecognized_keys")) throw new InputError(found);
  problems.push(...found);
  for (const issue of issues) {
    const parent = issue.path.reduce((value, key) => Reflect.get(value, key), data as object);
    if (issue.code === "unrecognized_keys") for (const key of issue.keys) Reflect.deleteProperty(parent, key);
  }
  return validate(schema, { data, source }, problems, { narrow });
}

function narrowed(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const isOtherForm = ({ code, path }: z.core.$ZodIssue): boolean =>
    /^invalid_(type|union)$/.test(code) && path.length === 0;
  const inner = issue.errors.map((issues) => issues.flatMap(narrowed)).find((issues) => !issues.some(isOtherForm));
  return inner?.map((each) => ({ ...each, path: [...issue.path, ...each.path] })) ?? [issue];
}

/** Runs one step of reading. If the input stops it, that is noted and the other steps go on. */
export function attempt<Result>(problems: Problem[], step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    return noteIn(problems)(error);
  }
}

/** A handler for `catch`, which adds mistakes in the input to `problems` and throws any other error. */
export function noteIn(problems: Problem[]): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems);
  };
}

export function problemAt(source: Source, path: KeyPath, message: string): Problem {
  return { ...placeIn(source, path), message };
}

export function placeIn(source: Source, path: KeyPath): Place {
  const origin = source.originOf?.(path) ?? source;
  return { file: origin.file, line: origin.lineOf(path) };
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  int: "a whole number, without quotes",
  number: "a number, without quotes",
  boolean: "true or false, without quotes",
  array: "a list, as in [a, b]",
  object: "keys with values",
  record: "keys with values",
};

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(" ") : "";
    case "invalid_type": {
      const expected = TYPE_NAMES[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `is missing. Add it, as ${expected}`;
      const unquoted = issue.expected === "string" && typeof issue.input !== "object";
      return `is ${kindOf(issue.input)}. Write ${expected}${unquoted ? ", in quotes" : ""}`;
    }
    case "too_small":
      if (issue.origin === "array") return "is an empty list. Add to it, or remove it";
      return `is ${issue.input}. Write ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `is ${issue.input}. Write at most ${issue.maximum}`;
    case "invalid_value":
      return `${JSON.stringify(issue.input)} is not a choice. ${suggest(String(issue.input), issue.values.map(String))}`;
    case "invalid_union":
      if (issue.input === null) return "is empty. Give it a value, or remove it";
      return `cannot be ${kindOf(issue.input)}. If it is meant as text, put it in quotes`;
    case "invalid_key":
      return issue.issues[0]?.message;
    default:
      return undefined;
  }
}

function describe(issue: z.core.$ZodIssue, source: Source): Problem[] {
  if (issue.code !== "unrecognized_keys") {
    const place = z.core.toDotPath(issue.path) || "the file";
    return [problemAt(source, issue.path, `${place}: ${issue.message.replace(/\.$/, "")}.`)];
  }
  return issue.keys.map((key) =>
    problemAt(source, [...issue.path, key], `unknown key "${key}". ${suggest(key, issue.message.split(" "))}`),
  );
}

// Text is not echoed, since it may be a token.
function kindOf(value: unknown): string {
  if (typeof value === "string") return "text";
  if (value === null) return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "keys with values";
  return String(value);
}
