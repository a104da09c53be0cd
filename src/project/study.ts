import { basename, dirname, extname, resolve } from "node:path";
import { InputError, type Place, type Problem } from "../errors.ts";
import { type Config, configSchema } from "./config-schema.ts";
import { type ParsedFile, readYaml } from "./document.ts";
import { overridesFrom, type StudyFlags } from "./flags.ts";
import { COMMAND_LINE, type KeyPath, type Project, type Task } from "./model.ts";
import { readProject } from "./project.ts";
import { downloadedTasks, gitAddress, type RemoteSource } from "./remote.ts";
import { findRoot } from "./root.ts";
import { readTask } from "./task.ts";
import { filterTasks, isOfApps, taskFolders } from "./tasks.ts";
import { shown } from "./text.ts";
import { attempt, placeIn, validate } from "./validate.ts";

/** All the input of one run: a config under its flags, the project around it, and the tasks that it names. */
export interface Study {
  name: string;
  configFile: string | undefined;
  flags: StudyFlags;
  config: Config;
  /** Where a key of the config was set. */
  placeOf(path: KeyPath): Place;
  project: Project;
  tasks: Task[];
  remotes: RemoteSource[];
  /** Those of them that have not been downloaded. */
  unresolved: RemoteSource[];
  /** What was wrong in the files. The planner adds its own, so that all are listed together. */
  problems: Problem[];
}

/** For a command that reads many configs, `known` saves reading its project and its tasks again. */
export function readStudy(configPath: string | undefined, flags: StudyFlags, known?: Study): Study {
  const problems: Problem[] = [];
  const configFile = configPath === undefined ? undefined : resolve(configPath);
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
  const name = config.job_name ?? (configFile ? basename(configFile, extname(configFile)).replace(/^\.+/, "") : "run");
  const study = { name, configFile, flags, config, placeOf, project, problems };
  return { ...study, ...selectTasks(study, shared?.tasks ?? []) };
}

function rootOf(configFile: string | undefined, flags: StudyFlags): string {
  if (configFile === undefined)
    return findRoot(process.cwd()) ?? findRoot(resolve(flags.task?.[0] ?? ".")) ?? process.cwd();
  const dir = dirname(configFile);
  return findRoot(dir) ?? (basename(dir) === "configs" ? dirname(dir) : dir);
}

type Selection = Pick<Study, "tasks" | "remotes" | "unresolved">;

function selectTasks(study: Omit<Study, keyof Selection>, known: Task[]): Selection {
  const { config, flags, placeOf, project, problems } = study;
  const remotes: RemoteSource[] = [];
  const unresolved: RemoteSource[] = [];
  const downloaded = new Set<string>();
  const fetched = (source: RemoteSource): string[] => {
    const dirs = downloadedTasks(source);
    remotes.push(source);
    if (dirs === undefined) unresolved.push(source);
    const folders = (dirs ?? []).flatMap((dir) => local(dir, source.place));
    for (const dir of folders) downloaded.add(dir);
    return folders;
  };
  const local = (path: string, place: Place): string[] =>
    attempt(problems, () => taskFolders(resolve(project.root, path), place)) ?? [];

  const named = config.tasks.flatMap((task, index) => {
    const place = placeOf(["tasks", index]);
    if (task.git_url === undefined) return local(task.path, place);
    return fetched({ place, task: { ...task, git_url: gitAddress(task.git_url, project.root) } });
  });
  const inSets = config.datasets.flatMap((dataset, index) => {
    const place = placeOf(["datasets", index]);
    if (dataset.repo !== undefined)
      return fetched({ place, dataset: { ...dataset, repo: gitAddress(dataset.repo, project.root) } });
    if ((dataset.path === undefined) === (dataset.name === undefined)) {
      problems.push({ ...place, message: "a dataset needs either a path or a name. Give exactly one." });
      return [];
    }
    if (dataset.path === undefined) {
      return fetched({
        place,
        dataset: { ...dataset, registry_path: dataset.registry_path && resolve(project.root, dataset.registry_path) },
      });
    }
    const dirs = local(dataset.path, place);
    return dirs.length === 0 ? [] : (attempt(problems, () => filterTasks(dirs, dataset, place)) ?? []);
  });
  const all = [...new Set([...named, ...inSets])];
  const filter = {
    task_names: unresolved.length > 0 ? undefined : flags.taskName,
    exclude_task_names: flags.excludeTaskName,
  };
  const dirs = attempt(problems, () => filterTasks(all, filter, { file: COMMAND_LINE.file })) ?? [];
  problems.push(...sameNames(dirs, placeOf(["tasks"])));
  const tasks = dirs.flatMap((dir) => {
    const own: Problem[] = [];
    const task =
      known.find((read) => read.dir === dir) ??
      attempt(own, () => readTask(dir, project.base, own, downloaded.has(dir)));
    if (task !== undefined && !isOfApps(task, config.task_apps)) return [];
    problems.push(...own);
    return task ?? [];
  });
  if (tasks.length + unresolved.length + problems.length === 0) {
    const message =
      config.task_apps && dirs.length > 0
        ? `no task is for ${config.task_apps.join(" and ")} alone. Write one with \`connector-evals add task\`.`
        : "no task is chosen. Name some with `tasks`, `datasets` or --task.";
    problems.push({ ...placeOf([config.task_apps ? "task_apps" : "tasks"]), message, noTasks: true });
  }
  return { tasks, remotes, unresolved };
}

function sameNames(dirs: string[], place: Place): Problem[] {
  const byName = new Map(dirs.map((dir) => [basename(dir), dir]));
  return dirs.flatMap((dir) => {
    const other = byName.get(basename(dir)) ?? dir;
    return other === dir
      ? []
      : [{ ...place, message: `${shown(dir)} and ${shown(other)} would be one task in the report. Rename one.` }];
  });
}
