import { parse } from "smol-toml";
import { groupBy } from "../base/collections.ts";
import type { FileContent } from "../base/files.ts";

/** A task's files, by who reads them. */
export interface TaskInputs {
  /** What the agent meets, and what prepares that. */
  agent: FileContent[];
  /** Only the oracle meets these. */
  solution: FileContent[];
  grading: FileContent[];
}

type Table = Record<string, unknown>;

const TESTS = /^(steps\/[^/]+\/)?tests\//;
const SOLUTION = /^(steps\/[^/]+\/)?solution\//;
/** A pattern or a variable in a script's name, or a use of a whole folder of `lib/`. */
const COMPUTED_NAME =
  /([*?})]|\$\w+)[\w"'-]{0,64}\.sh\b|(CONNECTOR_EVALS_LIB|connector-evals\/lib)(?![\w}"'/.-]{1,256}\.\w)/;

/** cleanup.sh is in no part, since it runs after the verdict. */
export function splitTask(files: FileContent[]): TaskInputs {
  const settings = splitSettings(files.find(({ path }) => path === "task.toml"));
  const rest = files.filter(({ path }) => path !== "task.toml" && path !== "cleanup.sh");
  const asFile = (table: Table): FileContent => ({ path: "task.toml", content: JSON.stringify(table) });
  return {
    agent: [asFile(settings.agent), ...rest.filter(({ path }) => !TESTS.test(path) && !SOLUTION.test(path))],
    solution: [asFile(settings.solution), ...rest.filter(({ path }) => SOLUTION.test(path))],
    grading: [asFile(settings.grading), ...rest.filter(({ path }) => TESTS.test(path))],
  };
}

/** The files by the name of the file or folder that they are in, directly under the task's. */
export function byEntry(files: FileContent[]): Map<string, FileContent[]> {
  return groupBy(files, ({ path }) => path.replace(/\/.*/s, "/"));
}

/**
 * The files of an app's `lib/` that these scripts can use. Code is found by its name, so a Python module or a shell
 * script that nothing names is left out. Any other file may be found by a pattern.
 */
export function usedFromLib(lib: FileContent[], scripts: FileContent[]): FileContent[] {
  const nameOf = (path: string): string => path.replace(/\/.*|\.py$/s, "");
  const used = new Set(lib.filter(({ path }) => !/\.(py|sh)$/.test(path)));
  const readers = new Set([...scripts, ...used]);
  for (const { content } of readers) {
    const anyShell = COMPUTED_NAME.test(String(content));
    const names = ({ path }: FileContent): boolean =>
      content.includes(nameOf(path)) || (anyShell && path.endsWith(".sh"));
    for (const file of lib.filter((each) => !used.has(each) && names(each))) {
      used.add(file);
      readers.add(file);
    }
  }
  return [...used];
}

function splitSettings(file: FileContent | undefined): Record<keyof TaskInputs, Table> {
  const text = new TextDecoder().decode(Buffer.from(file?.content ?? ""));
  const { metadata: _, solution, verifier, connector_evals: own, ...agent } = parse(text) as Table;
  // Harbor runs the `collect` commands in the agent's sandbox, before the verifier starts.
  const { collect, ...grading } = (verifier ?? {}) as Table;
  const { guessable, shared_verifier, ...forAgent } = (own ?? {}) as Table;
  return {
    agent: { ...agent, collect, connector_evals: forAgent },
    solution: { solution },
    grading: { ...grading, guessable, shared_verifier },
  };
}
