import { existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { existing, isFolder } from "../base/folder.ts";
import { suggest } from "../base/suggest.ts";
import { shown } from "../base/text.ts";

/** The nearest folder, from this one upwards, that has `apps/`. */
export function findRoot(from: string): string | undefined {
  if (isFolder(join(from, "apps"))) return from;
  return dirname(from) === from ? undefined : findRoot(dirname(from));
}

/** The project around the working folder. */
export function requireRoot(): string {
  const root = findRoot(process.cwd());
  if (root !== undefined) return root;
  throw new InputError(
    "This is no project: no folder from here upwards has apps/. Make one with `connector-evals init`.",
  );
}

/** `<stem>.yaml` or `<stem>.yml`, whichever the folder has. */
export function findYaml(dir: string, stem: string): string | undefined {
  const [long, short] = ["yaml", "yml"].map((ending) => existing(join(dir, `${stem}.${ending}`)));
  if (long && short)
    throw new InputError([{ file: shown(short), message: `${stem}.yaml is here too. Remove one of them.` }]);
  return long ?? short;
}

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
