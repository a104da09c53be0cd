import { dirname, join } from "node:path";
import { InputError } from "../base/errors.ts";
import { existing, isFolder } from "../base/folder.ts";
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
