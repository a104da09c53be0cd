import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cachePath } from "./cache.ts";
import { isAlive, ownerText, parseOwner } from "./owner.ts";

/** A folder that only this user can read, for output that has not been scrubbed. What dead runs left is removed. */
export function openStaging(): { dir: string; remove(): void } {
  const parent = cachePath("staging");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(parent)) {
    if (!isAlive(parseOwner(name, ","))) removeFolder(join(parent, name));
  }
  const dir = mkdtempSync(join(parent, `${ownerText(",")},`));
  return { dir, remove: () => removeFolder(dir) };
}

export function removeFolder(dir: string): void {
  rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
}
