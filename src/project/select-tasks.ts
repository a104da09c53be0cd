import { basename, resolve } from "node:path";
import type { Place, Problem } from "../base/errors.ts";
import { shown } from "../base/text.ts";
import { COMMAND_LINE, type Task } from "./model.ts";
import { downloadedTasks, gitAddress, type RemoteSource } from "./remote.ts";
import type { Study } from "./study.ts";
import { readTask } from "./task.ts";
import { appsAsWritten, filterTasks, isOtherApp, taskFolders } from "./tasks.ts";
import { attempt } from "./validate.ts";

export interface Selection {
  tasks: Task[];
  remotes: RemoteSource[];
  /** The remote sources that have not been downloaded. */
  unresolved: RemoteSource[];
}

/** The tasks that a config and its flags name. `known` have been read already. */
export function selectTasks(study: Omit<Study, keyof Selection>, known: Task[]): Selection {
  const { config, flags, placeOf, project, problems } = study;
  const remotes: RemoteSource[] = [];
  const unresolved: RemoteSource[] = [];
  const downloaded = new Set<string>();
  const remoteFolders = (source: RemoteSource): string[] => {
    const dirs = downloadedTasks(source);
    remotes.push(source);
    if (dirs === undefined) unresolved.push(source);
    const folders = (dirs ?? []).flatMap((dir) => localFolders(dir, source.place));
    for (const dir of folders) downloaded.add(dir);
    return folders;
  };
  const localFolders = (path: string, place: Place): string[] =>
    attempt(problems, () => taskFolders(resolve(project.root, path), place)) ?? [];

  const named = config.tasks.flatMap((task, index) => {
    const place = placeOf(["tasks", index]);
    if (task.git_url === undefined) return localFolders(task.path, place);
    return remoteFolders({ place, task: { ...task, git_url: gitAddress(task.git_url, project.root) } });
  });
  const inDatasets = config.datasets.flatMap((dataset, index) => {
    const place = placeOf(["datasets", index]);
    if (dataset.repo !== undefined)
      return remoteFolders({ place, dataset: { ...dataset, repo: gitAddress(dataset.repo, project.root) } });
    if ((dataset.path === undefined) === (dataset.name === undefined)) {
      problems.push({ ...place, message: "a dataset needs either a path or a name. Give exactly one." });
      return [];
    }
    const registry_path = dataset.registry_path && resolve(project.root, dataset.registry_path);
    if (dataset.path === undefined) return remoteFolders({ place, dataset: { ...dataset, registry_path } });
    const dirs = localFolders(dataset.path, place);
    return dirs.length === 0 ? [] : (attempt(problems, () => filterTasks(dirs, dataset, place)) ?? []);
  });
  const all = [...new Set([...named, ...inDatasets])];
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
    if (config.task_apps !== undefined) {
      const apps = task?.apps ?? appsAsWritten(dir);
      if (apps.some((app) => isOtherApp(app, config.task_apps ?? [], project))) return [];
      if (task !== undefined && apps.length === 0) {
        // A mistake in its task.toml may be why it names no app.
        problems.push(...own.filter(({ file }) => file === task.source.file));
        return [];
      }
    }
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
    if (other === dir) return [];
    return { ...place, message: `${shown(dir)} and ${shown(other)} would be one task in the report. Rename one.` };
  });
}
