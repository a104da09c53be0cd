import { basename, dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { InputError, type Place } from "../base/errors.ts";
import { existing, isFolder, subfolders } from "../base/folder.ts";
import { suggest } from "../base/suggest.ts";
import { shown } from "../base/text.ts";
import type { DatasetSettings } from "./config-schema.ts";
import type { Task } from "./model.ts";

/** The folder itself if it is a task, else the tasks in it. */
export function taskFolders(path: string, place: Place): string[] {
  const dir = basename(path) === "task.toml" ? dirname(path) : resolve(path);
  if (looksLikeTask(dir)) return [dir];
  const found = subfolders(dir)
    .map((name) => join(dir, name))
    .filter(looksLikeTask);
  if (found.length > 0) return found;
  const message = isFolder(dir)
    ? `${shown(dir)} has no task.toml, and neither has any folder in it. Name a task's folder, or a folder of tasks.`
    : `there is no task at ${shown(dir)}. ${suggest(basename(dir), subfolders(dirname(dir)))}`;
  throw new InputError([{ ...place, message }]);
}

export function hasTasks(dir: string): boolean {
  return subfolders(dir).some((name) => looksLikeTask(join(dir, name)));
}

/** Every glob in `task_names` must match, since a typo would otherwise shrink a study in silence. */
export function filterTasks(
  dirs: string[],
  filter: Pick<DatasetSettings, "task_names" | "exclude_task_names" | "n_tasks">,
  place: Place,
): string[] {
  const names = dirs.map((dir) => basename(dir));
  const unmatched = (filter.task_names ?? []).filter((glob) => !names.some(matcher([glob])));
  if (unmatched.length > 0) {
    throw new InputError(
      unmatched.map((glob) => ({ ...place, message: `no task matches "${glob}". ${suggest(glob, names)}` })),
    );
  }
  const wanted = filter.task_names?.length ? matcher(filter.task_names) : () => true;
  const unwanted = matcher(filter.exclude_task_names ?? []);
  return dirs.filter((dir) => wanted(basename(dir)) && !unwanted(basename(dir))).slice(0, filter.n_tasks);
}

/** Whether a task needs some of these apps and no other. Without a list, every task is. */
export function isOfApps({ apps = [] }: Task, names: string[] | undefined): boolean {
  return names === undefined || (apps.length > 0 && apps.every((app) => names.includes(app)));
}

function matcher(globs: string[]): (name: string) => boolean {
  const matches = picomatch(globs.filter(Boolean));
  return (name) => matches(name);
}

// A folder with an instruction and no task.toml is a task with a file missing, which must not be passed over.
function looksLikeTask(dir: string): boolean {
  return ["task.toml", "instruction.md"].some((file) => existing(join(dir, file)));
}
