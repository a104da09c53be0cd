import { once } from "node:events";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, readdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import { Pack, type ReadEntry, Unpack } from "tar";
import { filling, type Room, type SizedFile } from "../base/room.ts";
import type { Sandbox } from "../guest/sandbox.ts";
import type { Channel } from "./channel.ts";

/** A sparse file costs the sandbox nothing, and would fill the host's disk. */
export const DOWNLOAD_ROOM: Room = { fileBytes: 4 * 2 ** 30, totalBytes: 4 * 2 ** 30 };
/** A file that is left out of an archive still has to be read past. */
const MAX_ARCHIVE_BYTES = 16 * 2 ** 30;

export function transfersOver(channel: Channel): Pick<Sandbox, `${"upload" | "download"}${"File" | "Dir"}`> {
  return {
    async uploadFile(source, target) {
      const argument = `${(await stat(source)).mode & 0o777}:${target}`;
      await channel.call("put-file", { argument, body: createReadStream(source) }, json);
    },
    async uploadDir(source, target) {
      // Not `portable`, and entry by entry, so that modes stay as they are and the target keeps its own.
      const archive = new Pack({ cwd: source, strict: true });
      for (const name of await readdir(source)) archive.add(name);
      await channel.call("put-dir", { argument: target, body: Readable.from(archive.end()) }, json);
    },
    downloadFile: (source, target) =>
      channel.call("get-file", { argument: source }, async (answer) => {
        await mkdir(dirname(target), { recursive: true });
        await pipeline(limited(answer, source, DOWNLOAD_ROOM.fileBytes), createWriteStream(target));
      }),
    downloadDir: (source, target, { skip, room } = { skip: [], room: DOWNLOAD_ROOM }) =>
      channel.call("get-dir", { argument: source, body: JSON.stringify(skip) }, (answer) =>
        unpackArchive(answer, source, target, room),
      ),
  };
}

/** Unpacks what a sandbox sent of `source`. Resolves to the files for which there was no room. */
export async function unpackArchive(
  bytes: Readable,
  source: string,
  target: string,
  room: Room,
  rename: (path: string) => string = (path) => path,
): Promise<SizedFile[]> {
  await mkdir(target, { recursive: true });
  const fits = filling(room);
  const leftOut: SizedFile[] = [];
  // Lets in files and folders alone, with modes that the host can read and delete, and never setuid.
  const filter = (entry: ReadEntry): boolean => {
    entry.path = rename(entry.path);
    entry.mode = entry.type === "Directory" || (entry.mode ?? 0) & 0o100 ? 0o755 : 0o644;
    if (entry.type !== "File") return entry.type === "Directory";
    if (fits(entry.size)) return true;
    leftOut.push({ path: entry.path, bytes: entry.size });
    return false;
  };
  // Unpack itself keeps paths inside `cwd`.
  const unpack = new Unpack({ cwd: target, preserveOwner: false, filter: (_, entry) => filter(entry as ReadEntry) });
  // It closes at the archive's last block, which may come before the stream ends. `pipeline` would then never settle.
  const archive = Readable.from(limited(bytes, source, MAX_ARCHIVE_BYTES));
  archive.pipe(unpack).once("close", () => archive.resume());
  await Promise.all([finished(archive), once(unpack, "close")]);
  return leftOut;
}

async function* limited(chunks: AsyncIterable<Buffer>, source: string, most: number): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > most) throw new Error(`${source} is over the limit of ${most / 2 ** 30} GiB.`);
    yield chunk;
  }
}
