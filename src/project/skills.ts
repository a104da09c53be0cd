import { basename, dirname, join, resolve } from "node:path";
import fg from "fast-glob";
import { type Problem, throwIfAny } from "../errors.ts";
import { existing, subfolders } from "./folder.ts";
import type { Source } from "./model.ts";
import { shown } from "./text.ts";
import { problemAt } from "./validate.ts";

/** A cell's skill folders: those under its `skills/`, and those that its globs match from the first base that has any. */
export function findSkills(cellDir: string, globs: string[], bases: string[], source: Source): string[] {
  const problems: Problem[] = [];
  const own = subfolders(join(cellDir, "skills")).map((name) => join(cellDir, "skills", name));
  for (const dir of own.filter((folder) => !isSkill(folder))) {
    problems.push({
      file: shown(join(dir, "SKILL.md")),
      message: "does not exist. Add it, in capitals, or remove the folder.",
    });
  }
  const more = globs.flatMap((glob, index) => {
    const found = bases.map((base) => matchSkills(base, glob)).find((matches) => matches.length > 0);
    const message = `"${glob}" matches no folder with a SKILL.md. Write it from the project's root or from the cell's folder.`;
    if (found === undefined) problems.push(problemAt(source, ["skills", index], message));
    return found ?? [];
  });
  throwIfAny(problems);
  return [...new Set([...own, ...more])];
}

function matchSkills(base: string, glob: string): string[] {
  return fg
    .sync(glob.replace(/\/+$/, ""), { cwd: base, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true })
    .map((path) => resolve(base, basename(path) === "SKILL.md" ? dirname(path) : path))
    .filter(isSkill)
    .sort();
}

function isSkill(dir: string): boolean {
  return existing(join(dir, "SKILL.md")) !== undefined;
}
