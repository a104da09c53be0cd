import { join } from "node:path";
import fg from "fast-glob";

/** The project's configs, sorted. */
export function configFiles(root: string): string[] {
  return fg
    .sync("*.{yaml,yml}", {
      cwd: join(root, "configs"),
      absolute: true,
      suppressErrors: true,
      caseSensitiveMatch: false,
    })
    .sort();
}
