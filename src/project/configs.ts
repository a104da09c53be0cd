import { existsSync, readdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { existing, isFolder } from "../base/folder.ts";
import { suggest } from "../base/suggest.ts";
import { shown } from "../base/text.ts";
import { findRoot } from "./root.ts";

/** The project's configs, sorted. */
export function configFiles(root: string): string[] {
  const dir = resolve(root, "configs");
  return (isFolder(dir) ? readdirSync(dir) : [])
    .filter((name) => /^[^.].*\.ya?ml$/i.test(name))
    .map((name) => resolve(dir, name))
    .filter((path) => existsSync(path) && !isFolder(path))
    .sort();
}

/** Where a path leads to no file, names the configs that could be meant. */
export function suggestIfMissing(file: string): void {
  if (existing(file) !== undefined) return;
  const configs = configFiles(findRoot(dirname(file)) ?? process.cwd()).map(shown);
  if (configs.length === 0) return;
  throw new InputError([{ file: shown(file), message: `is not a config file. ${suggest(shown(file), configs)}` }]);
}
