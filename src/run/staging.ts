import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cachePath } from "../toolbox/cache.ts";
import { isAlive, thisProcess } from "./owner.ts";

/** A folder that only this user can read, for output that has not been scrubbed. What dead runs left is removed. */
export function openStaging(): { dir: string; remove(): void } {
  const parent = cachePath("staging");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(parent)) {
    const [host = "", pid, started = ""] = name.split(",").map(decodeURIComponent);
    if (!isAlive({ host, pid: Number(pid), started })) removeFolder(join(parent, name));
  }
  const { host, pid, started } = thisProcess();
  const dir = mkdtempSync(join(parent, [host, pid, started, ""].map(encodeURIComponent).join(",")));
  return { dir, remove: () => removeFolder(dir) };
}

export function removeFolder(dir: string): void {
  rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
}
