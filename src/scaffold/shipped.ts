import { basename } from "node:path";
import { type FileContent, under } from "../base/files.ts";
import { readFile, readFolder, subfolders } from "../base/folder.ts";
import { packagePath } from "../base/package.ts";
import { taskFiles } from "../generate/task-copy.ts";
import { configFiles } from "../project/configs.ts";
import type { Task } from "../project/model.ts";
import { readStudy, type Study } from "../project/study.ts";

export function shippedApps(): string[] {
  return subfolders(packagePath("apps"));
}

/** A shipped config, with the tasks and apps that it runs. */
export function shippedStudy(config: string): FileContent[] {
  const study = readStudy(packagePath(config), {});
  return [...appsOf(study.tasks).flatMap(appFiles), ...study.tasks.flatMap(filesOfTask), configFile(study)];
}

/** A shipped app, with those of its tasks and configs that need no app beyond the ones that are present. */
export function shippedApp(app: string, present: string[]): FileContent[] {
  const fits = (tasks: Task[]): boolean =>
    appsOf(tasks).includes(app) && appsOf(tasks).every((other) => other === app || present.includes(other));
  const configs = configFiles(packagePath());
  const all = readStudy(configs[0], { task: [packagePath("tasks")] });
  const studies = configs.map((file) => readStudy(file, {}, all));
  return [
    ...appFiles(app),
    ...all.tasks.filter((task) => fits([task])).flatMap(filesOfTask),
    ...studies.filter((study) => fits(study.tasks)).map(configFile),
  ];
}

function appsOf(tasks: Task[]): string[] {
  return [...new Set(tasks.flatMap((task) => task.apps ?? []))];
}

// An app's sources are of no use without this repository's build. What they were built into is copied.
function appFiles(app: string): FileContent[] {
  return under(`apps/${app}`, readFolder(packagePath("apps", app), { skip: (path) => path === "src" }));
}

function filesOfTask(task: Task): FileContent[] {
  return under(`tasks/${task.name}`, taskFiles(task));
}

function configFile({ configFile: file = "" }: Study): FileContent {
  return readFile(file, `configs/${basename(file)}`);
}
