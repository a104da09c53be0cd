import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { execaSync } from "execa";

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
    return execaSync("ps", ["-o", "lstart=", "-p", String(pid)], { reject: false }).stdout;
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
    return fields[0] === "Z" ? "" : (fields[19] ?? "");
  } catch {
    return "";
  }
}
