// What can be wrong with a short task whose every key has the right shape.
import { namesIn } from "../base/placeholders.ts";
import type { KeyPath, Project } from "./model.ts";
import { shellParser } from "./shell-parser.ts";
import { withValues } from "./shell-values.ts";
import type { ShortTask, ToolCall } from "./suite-schema.ts";

interface Flaw {
  path: KeyPath;
  message: string;
}

const IGNORED_NEGATION =
  "bash -e goes on after a line that starts with !, whatever its result. End it with `|| exit 1`.";

export function flawsOf(entry: ShortTask, project: Project): Flaw[] {
  const { ask, expect, check, rubric, judge } = entry;
  const lacks = [
    ask === undefined && "this task has no ask. Add what the agent is to do.",
    (expect ?? check ?? rubric) === undefined && "nothing grades this task. Add expect, check or rubric.",
  ];
  const noJudge = "a rubric needs a model. Add `judge: provider/model` to the suite.";
  return [
    ...lacks.flatMap((message) => (message ? { path: [], message } : [])),
    ...(rubric && !judge ? [{ path: ["rubric"], message: noJudge }] : []),
    ...unfillable(entry, project),
    ...(check && hasIgnoredNegation(check) ? [{ path: ["check"], message: IGNORED_NEGATION }] : []),
    ...shellsOf(entry).flatMap(({ path, shell }) => {
      const { flaw } = withValues(shell);
      return flaw ? { path, message: flaw } : [];
    }),
  ];
}

/** The values that the set-up must print, each with the key that uses it. */
export function placeholdersOf(entry: ShortTask): { name: string; path: KeyPath }[] {
  const { ask, setup, expect, check, rubric, cleanup, solve } = entry;
  const solutions = typeof solve === "object" ? Object.entries(solve) : [];
  const texts = { ask, setup, expect, check, rubric, cleanup, solve: typeof solve === "string" ? solve : undefined };
  return [
    ...Object.entries(texts).flatMap(([key, value]) => namesIn(value).map((name) => ({ name, path: [key] }))),
    ...solutions.flatMap(([kind, steps]) =>
      (typeof steps === "string" ? namesIn(steps) : namesInCalls([steps].flat())).map((name) => ({
        name,
        path: ["solve", kind],
      })),
    ),
  ];
}

function namesInCalls(calls: ToolCall[]): string[] {
  return calls.flatMap(({ input, pick }, index) =>
    namesIn([input, pick]).filter((name) => !calls.slice(0, index).some(({ as }) => as === name.split(".")[0])),
  );
}

/** Only as the last command does `! command` decide a check. */
function hasIgnoredNegation(shell: string): boolean {
  if (!/^\s*! /m.test(shell)) return false;
  const earlier = shellParser().parse(shell).commands.slice(0, -1);
  return earlier.some(
    ({ command }) => command.type === "Pipeline" && command.prefixes.some(({ type }) => type === "Negation"),
  );
}

/** Where a set-up exists, only a trial shows what it prints. */
function unfillable(entry: ShortTask, { apps }: Project): Flaw[] {
  if ((entry.apps ?? [...apps.keys()]).some((name) => apps.get(name)?.setup)) return [];
  return placeholdersOf(entry)
    .filter(({ path }) => entry.setup === undefined || path[0] === "setup")
    .map(({ name, path }) => ({
      path,
      message: `nothing fills {{${name}}}. Have ${path[0] === "setup" ? "the app's setup.sh" : "`setup`"} print it in a JSON object, or write \\{{${name}}} for that very text.`,
    }));
}

function shellsOf({ setup, cleanup, check, expect, solve }: ShortTask): { path: KeyPath; shell: string }[] {
  const command = typeof expect === "object" && "command" in expect ? expect.command : undefined;
  const solutions = typeof solve === "object" ? Object.entries(solve) : [];
  return [
    ...Object.entries({ setup, cleanup, check, expect: command, solve }).map(([key, shell]) => ({
      path: [key],
      shell,
    })),
    ...solutions.map(([kind, shell]) => ({ path: ["solve", kind], shell })),
  ].flatMap(({ path, shell }) => (typeof shell === "string" ? { path, shell } : []));
}
