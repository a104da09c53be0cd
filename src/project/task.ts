import { basename, join } from "node:path";
import { z } from "zod";
import { InputError, type Problem } from "../errors.ts";
import { readToml } from "./document.ts";
import { name, section, variables } from "./fields.ts";
import { existing, readFile } from "./folder.ts";
import { isGenerated, readLedger } from "./generated.ts";
import type { BaseImage, KeyPath, Task, TaskNeeds } from "./model.ts";
import { suggest } from "./suggest.ts";
import { shown } from "./text.ts";
import { problemAt, validate } from "./validate.ts";

const phase = z.looseObject({
  env: z.record(z.string(), z.string()).optional(),
  allowed_hosts: z.array(z.string()).optional(),
  user: z.union([z.string(), z.number()]).optional(),
});
const environment = phase.extend({
  docker_image: z.string().optional(),
  os: z.string().optional(),
  gpus: z.number().optional(),
});
const verifier = phase.extend({ environment: environment.optional(), environment_mode: z.string().optional() });
const phases = z.looseObject({ agent: phase.optional(), verifier: verifier.optional() });

/** Harbor checks its own tables. These are the parts of them that decide where and how a task can run. */
const taskSchema = phases.extend({
  environment: environment.optional(),
  solution: phase.optional(),
  steps: z.array(phases.extend({ name: z.string() })).optional(),
  connector_evals: section({
    apps: z.array(name).optional(),
    connectors: z.array(name).optional(),
    env: variables.default({}),
    guessable: z.boolean().default(false),
  }).optional(),
});

type TaskFile = z.output<typeof taskSchema>;

export function readTask(dir: string, base: BaseImage, problems: Problem[], downloaded = false): Task {
  const parsed = readToml(join(dir, "task.toml"));
  const file = validate(taskSchema, parsed, problems);
  const misspelt = Object.keys(file).find((key) => key !== "connector_evals" && /^connectors?.?evals?$/i.test(key));
  if (misspelt) {
    throw new InputError([
      problemAt(parsed.source, [misspelt], `unknown table "${misspelt}". ${suggest(misspelt, ["connector_evals"])}`),
    ]);
  }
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
    guessable: own?.guessable ?? false,
    setup: existing(join(dir, "setup.sh")),
    cleanup: existing(join(dir, "cleanup.sh")),
    needs,
    downloaded,
  };
}

function phaseTables(file: TaskFile): { path: KeyPath; table: z.output<typeof phase> }[] {
  const holders = [
    { at: [], holder: file },
    ...(file.steps ?? []).map((holder, index) => ({ at: ["steps", index], holder })),
  ];
  const tables = [
    { path: ["environment"], table: file.environment },
    { path: ["solution"], table: file.solution },
    ...holders.flatMap(({ at, holder }) => [
      { path: [...at, "agent"], table: holder.agent },
      { path: [...at, "verifier"], table: holder.verifier },
      { path: [...at, "verifier", "environment"], table: holder.verifier?.environment },
    ]),
  ];
  return tables.flatMap(({ path, table }) => (table ? [{ path, table }] : []));
}

function needsOf(dir: string, file: TaskFile, base: BaseImage): TaskNeeds {
  const has = (...path: string[]): boolean => existing(join(dir, ...path)) !== undefined;
  const image = file.environment?.docker_image;
  const verifierImage = [file, ...(file.steps ?? [])].some(({ verifier: settings, name: step }) => {
    const separate = settings?.environment !== undefined || settings?.environment_mode === "separate";
    const folders = ["tests", `steps/${step}/tests`];
    const defined = folders.some((folder) => has(folder, "Dockerfile") || has(folder, "docker-compose.yaml"));
    return separate && (defined || settings?.environment?.docker_image !== undefined);
  });
  return {
    ownImage: image !== undefined || hasOwnDockerfile(join(dir, "environment"), base),
    compose: has("environment/docker-compose.yaml"),
    verifierImage,
    otherUser: phaseTables(file).some(({ table }) => !["root", "0"].includes(String(table.user ?? "root"))),
    gpus: (file.environment?.gpus ?? 0) > 0,
    platform:
      file.environment?.os?.toLowerCase() === "windows" ? "windows" : image?.endsWith(".sif") ? "apptainer" : "linux",
  };
}

function hasOwnDockerfile(environmentDir: string, base: BaseImage): boolean {
  const file = existing(join(environmentDir, "Dockerfile"));
  if (file === undefined) return false;
  const sameAsBase = base.files.some(
    ({ path, content }) => path === "Dockerfile" && content === readFile(file, path).content,
  );
  return !sameAsBase && !isGenerated(environmentDir, "Dockerfile", readLedger(environmentDir));
}

function missingFiles(dir: string, file: TaskFile, needs: TaskNeeds): Problem[] {
  const test = needs.platform === "windows" ? "tests/test.bat" : "tests/test.sh";
  const folders = file.steps?.length ? file.steps.map((step) => join(dir, "steps", step.name)) : [dir];
  const required = folders.flatMap((folder) => [
    join(folder, "instruction.md"),
    ...(needs.verifierImage || existing(join(dir, test)) ? [] : [join(folder, test)]),
  ]);
  const problems = required
    .filter((path) => !existing(path))
    .map((path) => ({ file: shown(path), message: "does not exist. Every task needs it: create it." }));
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
