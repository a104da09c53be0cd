import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../base/errors.ts";
import type { FileContent } from "../base/files.ts";
import { shown } from "../base/text.ts";
import { withSchemas } from "./editor.ts";

/** What a command adds to a project. Paths start at its root. */
export interface Scaffold {
  files: FileContent[];
  /** What is left for the user to do. */
  todo: string[];
}

export interface Created {
  written: string[];
  /** Files that were there already, and are left as they are. */
  kept: string[];
}

export function createFiles(root: string, files: FileContent[]): Created {
  const created: Created = { written: [], kept: [] };
  for (const { path, content, executable } of withSchemas(files)) {
    const file = join(root, path);
    if (isTaken(file)) {
      created.kept.push(path);
      continue;
    }
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { flag: "wx", mode: executable ? 0o755 : 0o644 });
    created.written.push(path);
  }
  return created;
}

/** A new app, cell or task gets a folder of its own, so that it never mixes with other files or follows a symbolic link. */
export function requireFree(dir: string): void {
  if (isTaken(dir))
    throw new InputError([{ file: shown(dir), message: "is there already. Edit it, or choose another name." }]);
}

function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
