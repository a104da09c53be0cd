import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type FileContent, under, writeFiles } from "../files.ts";
import { takesBaseImage } from "../generate/environment.ts";
import { memoize } from "../memoize.ts";
import type { Job } from "../plan/plan.ts";
import { readFile, readFolder } from "../project/folder.ts";
import { isGenerated, readLedger } from "../project/generated.ts";
import type { Task } from "../project/model.ts";

/**
 * Harbor reads private copies of what users wrote. They have the line ends and run bits that a shell needs, they leave
 * a downloaded task untouched, and an edit during the run cannot reach them.
 */
export interface Copies {
  task(task: Task): string;
  /** An instruction or a script. */
  file(path: string): string;
  /** A skill, or an app's `lib/`. */
  folder(path: string): string;
}

export function createCopies(dir: string, generatedFor: (task: Task) => FileContent[]): Copies {
  let count = 0;
  const place = (name: string, files: FileContent[]): string => {
    const target = join(dir, String(count++), name);
    writeFiles(target, files);
    return target;
  };
  return {
    task: memoize((task) => {
      const generated = under("environment", generatedFor(task));
      const target = place(task.name, [...generated, ...taskFiles(task)]);
      mkdirSync(join(target, "environment"), { recursive: true });
      return target;
    }),
    file: memoize((path) => join(place("", [readFile(path, basename(path))]), basename(path))),
    folder: memoize((path) => place(basename(path), readFolder(path))),
  };
}

/** Copies all that the user may edit, before any trial: a later one would run the edit under the old identity. */
export function copyAhead(copies: Copies, jobs: Job[]): void {
  for (const { tasks, links, harbor } of jobs) {
    const own = tasks.filter((task) => !task.downloaded);
    const files = [
      ...own.flatMap((task) => [task.setup, task.cleanup]),
      ...links.flatMap(({ cell }) => [cell?.instruction, cell?.setup, cell?.teardown]),
    ];
    const skills = harbor.agents.flatMap((agent) => agent.skills ?? []);
    for (const task of own) copies.task(task);
    for (const path of files) if (path !== undefined) copies.file(path);
    for (const path of [...skills, ...links.map(({ app }) => join(app.dir, "lib"))]) copies.folder(path);
  }
}

/** What the task's author wrote. */
export function taskFiles(task: Task): FileContent[] {
  const environment = join(task.dir, "environment");
  const ledger = readLedger(environment);
  const generated = (path: string): boolean =>
    path === ledger.file || (takesBaseImage(task) && isGenerated(environment, path, ledger));
  return readFolder(task.dir, {
    skip: (path) => path.startsWith("environment/") && generated(path.slice("environment/".length)),
    confined: task.downloaded,
  });
}
