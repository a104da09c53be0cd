import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const root: string = dirname(createRequire(import.meta.url).resolve("connector-evals/package.json"));

/** A file that ships with the tool. The package is never written to. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
