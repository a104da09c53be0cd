import { readFileSync } from "node:fs";
import { join } from "node:path";
import fg from "fast-glob";
import type { FileContent } from "../base/files.ts";
import { packagePath } from "../base/package.ts";

/** Our programs in the sandbox, by their paths from RUNTIME_DIR. They are the same for every trial. */
export function runtimeFiles(): FileContent[] {
  return [...read("dist/guest", ["*.cjs"]), ...read("src/guest", ["bin/*", "shell/*", "python/**/*.py"])];
}

function read(folder: string, patterns: string[]): FileContent[] {
  const cwd = packagePath(folder);
  return fg
    .sync(patterns, { cwd })
    .sort()
    .map((path) => ({ path, content: readFileSync(join(cwd, path)), executable: /^(bin|shell)\//.test(path) }));
}
