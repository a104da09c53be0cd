import { join } from "node:path";
import { fileURLToPath } from "node:url";

// This file and every bundle that holds it sit one folder below the package's root.
const root: string = fileURLToPath(new URL("..", import.meta.url));

/** A file that ships with the tool. The package is never written to. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
