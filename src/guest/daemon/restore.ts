import * as fs from "node:fs";
import type { ServerHttp2Stream } from "node:http2";
import { dirname, join, resolve } from "node:path";
import { unlessGone } from "../../base/process-group.ts";
import { AGENT_FILES_LIST, ASIDE_DIR } from "../layout.ts";
import type { Restored } from "../sandbox.ts";
import { decodeSnapshot, type SnapshotHeader } from "../snapshot.ts";
import { keepAccounts } from "./accounts.ts";
import { leadsToPrivate, type OwnFiles, ownFiles } from "./verifier-files.ts";

const NOTHING_OWN: OwnFiles = { has: () => false, mayHold: () => false };

/** Puts another sandbox's changes in place. What the agent did to the verifier's own files goes to ASIDE_DIR. */
export async function restore(stream: ServerHttp2Stream, author: string): Promise<Restored> {
  const own = author === "agent" ? ownFiles() : NOTHING_OWN;
  if (author === "agent") keepAccounts();
  const result: Restored = { aside: [], failed: [] };
  const placed: SnapshotHeader[] = [];
  let file: { path: string; fd: number; at: number } | undefined;
  const closeFile = (): void => {
    if (file !== undefined) fs.closeSync(file.fd);
    file = undefined;
  };
  const begin = (entry: SnapshotHeader): void => {
    const isFolder = entry.type === "folder";
    const fits = !own.has(entry.path) && (isFolder || !own.mayHold(entry.path)) && makeRoom(entry, own);
    const path = fits ? entry.path : ASIDE_DIR + entry.path;
    if (!fits && !isFolder) result.aside.push(entry.path);
    if (!fits && !makeRoom({ ...entry, path }, NOTHING_OWN)) throw new Error("no room");
    if (entry.type === "file") {
      file = { path: entry.path, fd: fs.openSync(path, "w"), at: 0 };
      fs.ftruncateSync(file.fd, entry.bytes);
    } else if (entry.type === "link") fs.symlinkSync(entry.target, path);
    else if (entry.type === "folder") fillFolder(path, entry.names, own);
    placed.push({ ...entry, path });
  };
  for await (const item of decodeSnapshot(stream.iterator({ destroyOnReturn: false }))) {
    try {
      if (!Buffer.isBuffer(item)) {
        closeFile();
        begin(item);
      } else if (file !== undefined) file.at = writeSparsely(file.fd, item, file.at);
    } catch {
      // One path that cannot be made must not cost the verdict.
      result.failed.push(Buffer.isBuffer(item) ? (file?.path ?? "") : item.path);
      closeFile();
    }
  }
  closeFile();
  for (const entry of placed) unlessGone(() => setMetadata(entry));
  if (author !== "agent") return result;
  for (const { path, type } of placed) {
    if (type !== "link" || !unlessGone(() => leadsToPrivate(path))) continue;
    fs.unlinkSync(path);
    result.aside.push(path);
  }
  const files = placed.filter(({ type }) => type === "file").map(({ path }) => path);
  fs.mkdirSync("/logs/verifier", { recursive: true });
  fs.chmodSync("/logs/verifier", 0o777);
  fs.writeFileSync(AGENT_FILES_LIST, files.join("\0"));
  return result;
}

/** Zeros are left as holes, since a sparse file took none of the agent's storage. Gives the position after the piece. */
function writeSparsely(fd: number, piece: Buffer, at: number): number {
  const isHole = piece[0] === 0 && piece.subarray(1).equals(piece.subarray(0, -1));
  for (let done = 0; !isHole && done < piece.length; )
    done += fs.writeSync(fd, piece, done, piece.length - done, at + done);
  return at + piece.length;
}

/** Whether the entry can now be made at its path, with no link on the way that would lead the write elsewhere. */
function makeRoom({ path, type }: SnapshotHeader, own: OwnFiles): boolean {
  if (resolve(path) !== path) throw new Error("not a plain path");
  if (!isRealFolder(dirname(path))) return false;
  const present = fs.lstatSync(path, { throwIfNoEntry: false });
  if (present === undefined || (type === "folder" && present.isDirectory())) return true;
  // A file that is a mount point, such as a container's /etc/hosts, can only be written in place.
  return remove(path, own) || (type === "file" && present.isFile());
}

/** Makes it if it is missing. */
function isRealFolder(path: string): boolean {
  const real = unlessGone(() => fs.realpathSync.native(path));
  if (real !== undefined) return real === path;
  return isRealFolder(dirname(path)) && unlessGone(() => fs.mkdirSync(path) ?? true) === true;
}

function fillFolder(path: string, names: string[], own: OwnFiles): void {
  if (!fs.existsSync(path)) return void fs.mkdirSync(path);
  const kept = new Set(names);
  for (const name of fs.readdirSync(path)) if (!kept.has(name)) remove(join(path, name), own);
}

/** Whether all of it is gone. */
function remove(path: string, own: OwnFiles): boolean {
  if (own.has(path) || /^\/(dev|proc|sys)$/.test(path)) return false;
  const isFolder = fs.lstatSync(path).isDirectory();
  if (isFolder) for (const name of fs.readdirSync(path)) remove(join(path, name), own);
  if (own.mayHold(path)) return false;
  return unlessGone(() => (isFolder ? fs.rmdirSync : fs.unlinkSync)(path) ?? true) === true;
}

function setMetadata({ path, type, mode, uid, gid, mtimeMs }: SnapshotHeader): void {
  const stats = fs.lstatSync(path);
  if (fs.realpathSync.native(dirname(path)) !== dirname(path)) return;
  // The owner first, since a new one clears the setuid bit.
  if (stats.uid !== uid || stats.gid !== gid) unlessGone(() => fs.lchownSync(path, uid, gid));
  if (type !== "link" && !stats.isSymbolicLink()) fs.chmodSync(path, mode);
  fs.lutimesSync(path, mtimeMs / 1000, mtimeMs / 1000);
}
