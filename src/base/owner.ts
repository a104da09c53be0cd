import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";

/** A process, told apart from a later one with the same id. */
export interface Owner {
  host: string;
  pid: number;
  started: string;
}

export function thisProcess(): Owner {
  return { host: hostname(), pid: process.pid, started: startOf(process.pid) };
}

/** A process on another machine cannot be seen, and so counts as alive. */
export function isAlive({ host, pid, started }: Owner): boolean {
  return host !== hostname() || startOf(pid) === started;
}

/** This process, as text for a folder's name or a label. */
export function ownerText(separator: string): string {
  const { host, pid, started } = thisProcess();
  return [host, pid, started].map(encodeURIComponent).join(separator);
}

export function parseOwner(text: string, separator: string): Owner {
  const [host = "", pid, started = ""] = text.split(separator).map(decodeURIComponent);
  return { host, pid: Number(pid), started };
}

function startOf(pid: number): string {
  if (process.platform !== "linux")
    return spawnSync("ps", ["-o", "lstart=", "-p", String(pid)], { encoding: "utf8" }).stdout?.replace(/\n$/, "") ?? "";
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
    return fields[0] === "Z" ? "" : (fields[19] ?? "");
  } catch {
    return "";
  }
}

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
