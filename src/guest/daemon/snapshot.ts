import { closeSync, constants, openSync, readlinkSync, readSync } from "node:fs";
import type { ServerHttp2Stream } from "node:http2";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { unlessGone } from "../../base/process-group.ts";
import { headerLine, inBatches, SNAPSHOT_BYTES } from "../snapshot.ts";
import { type Change, changes } from "./changes.ts";
import { CACHES } from "./verifier-files.ts";

const PIECE_BYTES: number = 1 << 20;

export async function sendSnapshot(stream: ServerHttp2Stream, author: string): Promise<void> {
  const found = changes(author === "agent" ? CACHES : undefined);
  stream.respond();
  await pipeline(Readable.from(inBatches(encode(found))), stream.resume());
}

function* encode(found: Change[]): Iterable<Buffer> {
  const oversized = overLimit(found);
  for (const change of found) {
    const { path, stats, names } = change;
    const metadata = { path, mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid, mtimeMs: stats.mtimeMs };
    const target = stats.isSymbolicLink() ? unlessGone(() => readlinkSync(path)) : undefined;
    // It may have become a link or a pipe since the walk.
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const fd = stats.isFile() && !oversized.has(change) ? unlessGone(() => openSync(path, flags)) : undefined;
    if (stats.isDirectory()) yield headerLine({ ...metadata, type: "folder", names });
    else if (target !== undefined) yield headerLine({ ...metadata, type: "link", target });
    else if (oversized.has(change)) yield headerLine({ ...metadata, type: "oversized", bytes: stats.size });
    else if (fd === undefined) yield headerLine({ ...metadata, type: "special" });
    else {
      try {
        yield headerLine({ ...metadata, type: "file", bytes: stats.size });
        yield* contentOf(fd, stats.size);
      } finally {
        closeSync(fd);
      }
    }
  }
}

/** Exactly so many bytes, even of a file that shrinks meanwhile. */
function* contentOf(fd: number, bytes: number): Iterable<Buffer> {
  for (let at = 0; at < bytes; at += PIECE_BYTES) {
    const piece = Buffer.alloc(Math.min(PIECE_BYTES, bytes - at));
    unlessGone(() => readSync(fd, piece, 0, piece.length, at));
    yield piece;
  }
}

function overLimit(found: Change[]): Set<Change> {
  const files = found.filter(({ stats }) => stats.isFile()).sort((a, b) => a.stats.size - b.stats.size);
  let total = 0;
  return new Set(
    files.filter(({ stats }) => {
      total += stats.size;
      return total > SNAPSHOT_BYTES;
    }),
  );
}
