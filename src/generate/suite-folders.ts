import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { lastOfEach } from "../base/collections.ts";
import { writeAtomically } from "../base/files.ts";
import { readFolder, subfolders } from "../base/folder.ts";
import type { Task } from "../project/model.ts";
import { renderShortTask } from "./short-task.ts";

/** Writes the folder of each short task, but for its environment/, and removes those of tasks that are gone. */
export function writeSuiteFolders(tasks: Task[], changes: { written: string[]; removed: string[] }): void {
  const remove = (path: string): void => {
    rmSync(path, { recursive: true });
    changes.removed.push(path);
  };
  const shorts = tasks.flatMap((task) => (task.short && !task.downloaded ? { task, short: task.short } : []));
  for (const { task, short } of lastOfEach(shorts, (each) => each.short.file)) {
    const folder = dirname(task.dir);
    const ignore = join(dirname(folder), ".gitignore");
    if (!existsSync(ignore)) writeAtomically(ignore, "*\n");
    const kept = new Set(short.siblings);
    for (const name of subfolders(folder)) if (!kept.has(name)) remove(join(folder, name));
  }
  for (const { task, short } of shorts) {
    const wanted = renderShortTask(task, short);
    for (const { path, content, executable } of wanted) {
      const file = join(task.dir, path);
      if (existsSync(file) && readFileSync(file, "utf8") === content) continue;
      writeAtomically(file, content, executable);
      changes.written.push(file);
    }
    const skip = (path: string): boolean => path === "environment" || path === "files";
    for (const { path } of readFolder(task.dir, { skip }))
      if (!wanted.some((file) => file.path === path)) remove(join(task.dir, path));

    // A link, since a thousand tasks may share one large folder.
    const link = join(task.dir, "files");
    const target = task.files && relative(task.dir, task.files);
    const stats = lstatSync(link, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink() && readlinkSync(link) === target) continue;
    if (stats) remove(link);
    if (target) symlinkSync(target, link);
  }
}
