import { basename, dirname, extname, resolve } from "node:path";
import { InputError, type Place, type Problem } from "../base/errors.ts";
import { type Config, configSchema } from "./config-schema.ts";
import { type ParsedFile, readYaml } from "./document.ts";
import { overridesFrom, type StudyFlags } from "./flags.ts";
import { COMMAND_LINE, type KeyPath, type Project } from "./model.ts";
import { readProject } from "./project.ts";
import { findRoot, suggestIfMissing } from "./root.ts";
import { type Selection, selectTasks } from "./select-tasks.ts";
import { missingSkills } from "./skills.ts";
import { attempt, placeIn, validate } from "./validate.ts";

/** All the input of one run: a config under its flags, the project around it, and the tasks that it names. */
export interface Study extends Selection {
  name: string;
  configFile: string | undefined;
  flags: StudyFlags;
  config: Config;
  /** Where a key starts in the config's text, since an object loses the order of keys that are whole numbers. */
  offset: ParsedFile["offset"];
  /** Where a key of the config was set. */
  placeOf(path: KeyPath): Place;
  project: Project;
  /** What was wrong in the files. The planner adds its own, so that all are listed together. */
  problems: Problem[];
  /** The arms in which the agent may only read, each with its MCP tools that do. `draft` sets it. */
  readOnly?: Map<string, string[]>;
  /** Set by `check`, which gives the oracle only those short tasks that have a solution. */
  proving?: true;
}

/** For a command that reads many configs, `known` saves reading its project and its tasks again. */
export function readStudy(configPath: string | undefined, flags: StudyFlags, known?: Study): Study {
  const problems: Problem[] = [];
  const configFile = configPath === undefined ? undefined : resolve(configPath);
  if (configFile !== undefined) suggestIfMissing(configFile);
  const parsed = attempt(
    problems,
    (): ParsedFile => (configFile ? readYaml(configFile) : { data: {}, source: COMMAND_LINE }),
  );
  const written = parsed && attempt(problems, () => validate(configSchema, parsed, problems));
  const overrides = overridesFrom(flags, written ?? configSchema.parse({}));
  const config = attempt(problems, () =>
    validate(configSchema, { data: { ...written, ...overrides }, source: COMMAND_LINE }, problems),
  );
  const root = rootOf(configFile, flags);
  const appsDir = resolve(root, config?.apps_dir ?? "apps");
  const shared = known?.project.root === root && known.project.appsDir === appsDir ? known : undefined;
  const project = shared?.project ?? readProject(root, problems, { appsDir, envFile: flags.envFile });
  if (!parsed || !written || !config) throw new InputError(problems);

  const placeOf = (path: KeyPath): Place => placeIn(String(path[0]) in overrides ? COMMAND_LINE : parsed.source, path);
  problems.push(...missingSkills(config.agents, root, placeOf));
  const name = config.job_name ?? (configFile ? basename(configFile, extname(configFile)).replace(/^\.+/, "") : "run");
  const study = { name, configFile, flags, config, offset: parsed.offset, placeOf, project, problems };
  return { ...study, ...selectTasks(study, shared?.tasks ?? []) };
}

function rootOf(configFile: string | undefined, flags: StudyFlags): string {
  if (configFile === undefined)
    return findRoot(process.cwd()) ?? findRoot(resolve(flags.task?.[0] ?? ".")) ?? process.cwd();
  const dir = dirname(configFile);
  return findRoot(dir) ?? (basename(dir) === "configs" ? dirname(dir) : dir);
}
