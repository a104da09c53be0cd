import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { unlessGone } from "../../base/process-group.ts";
import { TAGS_VARIABLE } from "../layout.ts";

/** The apps whose tap or shim started the process at the other end of a loopback connection; null if unreadable. */
export function findTags(socket: Socket): string[] | null {
  const inode = peerInode(socket, "tcp") ?? peerInode(socket, "tcp6");
  const pid = inode === undefined ? undefined : ownerOf(`socket:[${inode}]`);
  return pid === undefined ? null : (unlessGone(() => inheritedTags(pid)) ?? null);
}

function peerInode({ remotePort = 0, localPort = 0 }: Socket, table: string): string | undefined {
  const hex = (port: number): string => port.toString(16).toUpperCase().padStart(4, "0");
  // The peer's row: its own address, ours, six other columns, and an inode, which is 0 once it has closed the socket.
  const row = new RegExp(`:${hex(remotePort)} \\w+:${hex(localPort)}(?: +\\S+){6} +([1-9]\\d*)`);
  return unlessGone(() => readFileSync(`/proc/net/${table}`, "utf8"))?.match(row)?.[1];
}

function ownerOf(socket: string): string | undefined {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const holds = (pid: string, fd: string): boolean =>
    unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === socket;
  // The newest process is the likeliest.
  pids.sort((a, b) => Number(b) - Number(a));
  return pids.find((pid) => unlessGone(() => readdirSync(`/proc/${pid}/fd`))?.some((fd) => holds(pid, fd)));
}

/** Ancestors count too, since MCP clients strip the environment of the servers that they start. */
function inheritedTags(pid: string): string[] {
  if (Number(pid) <= 1 || Number(pid) === process.pid) return [];
  const entry = readFileSync(`/proc/${pid}/environ`, "utf8")
    .split("\0")
    .find((variable) => variable.startsWith(`${TAGS_VARIABLE}=`));
  const parent = readFileSync(`/proc/${pid}/status`, "utf8").match(/^PPid:\s*(\d+)/m)?.[1] ?? "0";
  if (entry === undefined) return inheritedTags(parent);
  const own = entry.slice(TAGS_VARIABLE.length + 1).match(/[^,]+/g) ?? [];
  return [...new Set([...own, ...(unlessGone(() => inheritedTags(parent)) ?? [])])];
}
