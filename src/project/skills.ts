import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { type Place, type Problem, throwIfAny } from "../base/errors.ts";
import { existing, subfolders } from "../base/folder.ts";
import { shown } from "../base/text.ts";
import type { AgentSettings } from "./config-schema.ts";
import type { KeyPath, Source } from "./model.ts";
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

/** An agent's own `skills` are folders, each a skill or a folder of skills. */
export function missingSkills(agents: AgentSettings[], root: string, placeOf: (path: KeyPath) => Place): Problem[] {
  const hasSkills = (dir: string): boolean => isSkill(dir) || subfolders(dir).some((name) => isSkill(join(dir, name)));
  return agents.flatMap(({ skills = [] }, index) =>
    skills
      .filter((path) => !hasSkills(resolve(root, path)))
      .map((path) => ({
        ...placeOf(["agents", index, "skills"]),
        message: `"${path}" is no folder with a SKILL.md. Write its path from the project's root.`,
      })),
  );
}

function matchSkills(base: string, glob: string): string[] {
  // A folder's own name may hold what a glob reads otherwise, as "guide (2)" does.
  if (isSkill(resolve(base, glob))) return [resolve(base, glob)];
  // Few cells have a glob, and every command would pay for loading this.
  const fg: typeof import("fast-glob") = createRequire(import.meta.url)("fast-glob");
  return fg
    .sync(glob.replace(/\/+$/, ""), { cwd: base, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true })
    .map((path) => resolve(base, basename(path) === "SKILL.md" ? dirname(path) : path))
    .filter(isSkill)
    .sort();
}

function isSkill(dir: string): boolean {
  return existing(join(dir, "SKILL.md")) !== undefined;
}
