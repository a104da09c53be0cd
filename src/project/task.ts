import { basename, join } from "node:path";
import { InputError, type Problem } from "../base/errors.ts";
import { existing, isFolder } from "../base/folder.ts";
import { namesIn } from "../base/placeholders.ts";
import { suggest } from "../base/suggest.ts";
import { readText, shown } from "../base/text.ts";
import { readToml } from "./document.ts";
import type { BaseImage, Task, TaskNeeds } from "./model.ts";
import { nearMisses } from "./task-keys.ts";
import { needsOf } from "./task-needs.ts";
import { phaseTables, type TaskFile, taskSchema } from "./task-schema.ts";
import { problemAt, validate } from "./validate.ts";

export function readTask(dir: string, base: BaseImage, problems: Problem[], downloaded = false): Task {
  const parsed = readToml(join(dir, "task.toml"));
  const file = validate(taskSchema, parsed, problems);
  const misspelt = Object.keys(file).find((key) => key !== "connector_evals" && /^connectors?.?evals?$/i.test(key));
  if (misspelt) {
    throw new InputError([
      problemAt(parsed.source, [misspelt], `unknown table "${misspelt}". ${suggest(misspelt, ["connector_evals"])}`),
    ]);
  }
  problems.push(...nearMisses(parsed, downloaded));
  const tables = phaseTables(file);
  const needs = needsOf(dir, file, base);
  problems.push(...missingFiles(dir, file, needs));
  const own = file.connector_evals;
  return {
    name: basename(dir),
    dir,
    source: parsed.source,
    apps: own?.apps && [...new Set(own.apps)],
    connectors: own?.connectors,
    scriptEnv: own?.env ?? {},
    harborEnv: tables.flatMap(({ path, table }) =>
      table.env ? [{ path: [...path, "env"], variables: table.env }] : [],
    ),
    allowedHosts: tables.flatMap(({ table }) => table.allowed_hosts ?? []),
    untimed: untimedSteps(file),
    sharedVerifier: own?.shared_verifier,
    guessable: own?.guessable ?? false,
    setup: existing(join(dir, "setup.sh")),
    cleanup: existing(join(dir, "cleanup.sh")),
    // In a plain Harbor task, a folder of that name may hold anything, the answers too.
    files: own && isFolder(join(dir, "files")) ? join(dir, "files") : undefined,
    placeholders: own?.setup_values ? placeholdersIn(existing(join(dir, "instruction.md"))) : undefined,
    unsolved: missingScripts(dir, file, needs, "solution/solve"),
    needs,
    downloaded,
  };
}

function placeholdersIn(instruction: string | undefined): Task["placeholders"] {
  if (instruction === undefined) return [];
  return namesIn(readText(instruction)).map((name) => ({ name, place: () => ({ file: shown(instruction) }) }));
}

function untimedSteps({ agent, steps }: TaskFile): string[] {
  if (agent?.timeout_sec !== undefined) return [];
  return steps?.length ? steps.filter((step) => step.agent?.timeout_sec === undefined).map(({ name }) => name) : [""];
}

function missingFiles(dir: string, file: TaskFile, needs: TaskNeeds): Problem[] {
  const instructions = stepFolders(dir, file).map((folder) => join(folder, "instruction.md"));
  const tests = needs.verifierImage ? [] : missingScripts(dir, file, needs, "tests/test");
  const problems = [...instructions.filter((path) => !existing(path)), ...tests].map((path) => ({
    file: shown(path),
    message: "does not exist. Every task needs it: create it.",
  }));
  const misnamed = ["docker-compose.yml", "compose.yaml", "compose.yml"]
    .map((other) => existing(join(dir, "environment", other)))
    .find((path) => path !== undefined && !needs.compose);
  return misnamed
    ? [
        ...problems,
        { file: shown(misnamed), message: "Harbor would ignore this file. Rename it to docker-compose.yaml." },
      ]
    : problems;
}

/** A step without a script of its own takes the task's. */
function missingScripts(dir: string, file: TaskFile, { platform }: TaskNeeds, stem: string): string[] {
  const script = `${stem}.${platform === "windows" ? "bat" : "sh"}`;
  const paths = existing(join(dir, script)) ? [] : stepFolders(dir, file).map((folder) => join(folder, script));
  return paths.filter((path) => !existing(path));
}

function stepFolders(dir: string, { steps }: TaskFile): string[] {
  return steps?.length ? steps.map((step) => join(dir, "steps", step.name)) : [dir];
}
