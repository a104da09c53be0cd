import { realpathSync } from "node:fs";
import { basename, dirname, extname, join, resolve, sep } from "node:path";
import type { Problem } from "../base/errors.ts";
import { hashFiles } from "../base/files.ts";
import { isFolder, readFolder } from "../base/folder.ts";
import { memoize } from "../base/memoize.ts";
import { readText, shown } from "../base/text.ts";
import { parseYaml } from "./document.ts";
import { judgeVariables } from "./judge.ts";
import type { KeyPath, Project, Source, Task, TaskNeeds } from "./model.ts";
import { flawsOf, placeholdersOf } from "./suite-flaws.ts";
import { type ShortTask, suiteSchema } from "./suite-schema.ts";
import { readAsWritten } from "./suite-yaml.ts";
import { placeIn, problemAt, validate } from "./validate.ts";

/** Beside a suite: where `materialize` and `run` write its tasks' folders. */
export const GENERATED_DIR = ".generated";

const BASE_IMAGE: TaskNeeds = {
  ownImage: false,
  compose: false,
  verifierImage: false,
  otherUser: false,
  gpus: false,
  resources: {},
  platform: "linux",
};

export function readSuite(path: string, project: Project, problems: Problem[], downloaded = false): Task[] {
  return parseSuite(readText(path), path, project, problems, downloaded);
}

/** The tasks of a suite, of which nothing is on disk. `path` names them, and need not exist. */
export function parseSuite(
  text: string,
  path: string,
  project: Project,
  problems: Problem[],
  downloaded = false,
): Task[] {
  const parsed = parseYaml(text, shown(path), readAsWritten);
  const { tasks, ...defaults } = validate(suiteSchema, parsed, problems, { narrow: true });
  const stem = basename(path, extname(path));
  const names = Object.keys(tasks).map((key) => `${stem}-${key}`);
  if (names.length === 0) problems.push(problemAt(parsed.source, ["tasks"], "tasks: is empty. Add a task."));
  const filesHash = memoize((dir: string) => hashFiles(readFolder(dir, { confined: downloaded })));
  const judgeEnv = memoize((judge: string) => judgeVariables(judge, project.env));

  return Object.entries(tasks).flatMap(([key, own]): Task[] => {
    const source = sourceOf(parsed.source, key, own);
    const given = Object.entries({ ...defaults, ...own }).filter(([, value]) => value !== null);
    const entry = Object.fromEntries(given) as ShortTask;
    const files = entry.files && resolve(dirname(path), entry.files);
    const blank = Object.entries(own).filter(([name, value]) => value === null && !(name in defaults));
    const flaws = [
      ...blank.map(([name]) => ({ path: [name], message: `${name} is empty. Give it a value, or remove it.` })),
      ...flawsOf(entry, project),
      ...(files ? flawOfFiles(files, path, downloaded) : []).map((message) => ({ path: ["files"], message })),
    ];
    problems.push(...flaws.map((flaw) => problemAt(source, flaw.path, flaw.message)));
    if (flaws.length > 0) return [];

    const name = `${stem}-${key}`;
    const dir = join(dirname(path), GENERATED_DIR, stem, name);
    const { calls, rubric, judge } = entry;
    const expectsNoCall = calls?.at_most === 0 || (calls?.skill === false && !calls.uses?.length);
    return [
      {
        name,
        dir,
        source,
        apps: entry.apps && [...new Set(entry.apps)],
        connectors: entry.connectors,
        scriptEnv: entry.env ?? {},
        harborEnv: rubric && judge ? [{ path: ["verifier", "env"], variables: judgeEnv(judge) }] : [],
        allowedHosts: [],
        untimed: entry.timeout_sec === undefined ? [""] : [],
        sharedVerifier: entry.shared_verifier,
        guessable: entry.guessable ?? expectsNoCall,
        setup: entry.setup && join(dir, "setup.sh"),
        cleanup: entry.cleanup && join(dir, "cleanup.sh"),
        files,
        placeholders: placeholdersOf(entry).map(({ name, path }) => ({ name, place: () => placeIn(source, path) })),
        calls,
        unsolved: [],
        needs: BASE_IMAGE,
        downloaded,
        short: { file: path, key, entry, siblings: names, filesHash: () => files && filesHash(files) },
      },
    ];
  });
}

/** Other stages point at a task's values by their paths in task.toml. */
function sourceOf(suite: Source, key: string, own: object): Source {
  const lineOf = (path: KeyPath): number | undefined => {
    const inEntry = path[0] === "connector_evals" ? path.slice(1) : path[0] === "verifier" ? ["judge"] : path;
    const [first = ""] = inEntry;
    const isDefault = first !== "" && !(first in own);
    return suite.lineOf(isDefault ? inEntry : ["tasks", key, ...inEntry]);
  };
  return { file: suite.file, lineOf };
}

function flawOfFiles(dir: string, suite: string, downloaded: boolean): string[] {
  if (!isFolder(dir)) return [`files: ${shown(dir)} is no folder. Give its path from this file.`];
  if (!isFolder(dirname(suite))) return [];
  const [folder = "", home = ""] = [dir, dirname(suite)].map((path) => join(realpathSync(path), sep));
  if (home.startsWith(folder))
    return ["files: this folder holds the suite itself, so the agent could read the answers. Name another."];
  return downloaded && !folder.startsWith(home) ? ["files: a downloaded suite may name only folders beside it."] : [];
}
