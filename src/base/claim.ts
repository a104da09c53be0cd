import { mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isAlive, type Owner, thisProcess } from "./owner.ts";

export const CLAIM = ".owner";

/** Takes a folder for this process, unless a live one has it. A dead owner's claim lapses at once, with no timeout. */
export function claim(dir: string): { release(): void } | { heldBy: Owner } {
  mkdirSync(dir, { recursive: true });
  const path = join(dir, CLAIM);
  const owner = ownerOf(dir);
  if (owner && isAlive(owner)) return { heldBy: owner };
  if (owner) rmSync(path, { force: true });
  try {
    // A symbolic link is made together with its content, so no reader sees half a claim.
    symlinkSync(JSON.stringify(thisProcess()), path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST" && ownerOf(dir)) return claim(dir);
    throw error;
  }
  return { release: () => rmSync(path, { force: true }) };
}

function ownerOf(dir: string): Owner | undefined {
  try {
    return JSON.parse(readlinkSync(join(dir, CLAIM)));
  } catch {
    return undefined;
  }
}
