// What changed in a sandbox's files. It travels as a line of JSON for each entry, with a file's bytes after its line.

type Metadata = { path: string; mode: number; uid: number; gid: number; mtimeMs: number };

type Contentless =
  /** A child that is not among `names` has been deleted. */
  | { type: "folder"; names: string[] }
  | { type: "link"; target: string }
  /** A pipe, a socket or a device. Like an oversized file, it only removes what was at its path. */
  | { type: "special" }
  | { type: "oversized"; bytes: number };

export type SnapshotHeader = Metadata & (Contentless | { type: "file"; bytes: number });
export type SnapshotEntry = Metadata & (Contentless | { type: "file"; content: Buffer });
/** A folder comes before what it holds. */
export type Snapshot = SnapshotEntry[];

/** Whose changes they are. What came before the agent is trusted. */
export type Author = "setup" | "agent";

/** Of all files together. The largest are left out first. */
export const SNAPSHOT_BYTES: number = 2 ** 30;

export function headerLine(header: SnapshotHeader): Buffer {
  return Buffer.from(`${JSON.stringify(header)}\n`);
}

export function* encodeSnapshot(snapshot: Snapshot): Iterable<Buffer> {
  for (const entry of snapshot) {
    if (entry.type === "file") {
      const { content, ...metadata } = entry;
      yield headerLine({ ...metadata, bytes: content.length });
      if (content.length > 0) yield content;
    } else yield headerLine(entry);
  }
}

/** Each header, and after a file's the pieces of its content. */
export async function* decodeSnapshot(chunks: AsyncIterable<Buffer>): AsyncIterable<SnapshotHeader | Buffer> {
  const line: Buffer[] = [];
  let owed = 0;
  for await (let chunk of chunks) {
    while (chunk.length > 0) {
      const newline = owed > 0 ? -1 : chunk.indexOf("\n");
      const piece = chunk.subarray(0, owed || newline + 1 || chunk.length);
      chunk = chunk.subarray(piece.length);
      if (owed > 0) {
        owed -= piece.length;
        yield piece;
        continue;
      }
      line.push(piece);
      if (newline < 0) continue;
      const header: SnapshotHeader = JSON.parse(Buffer.concat(line.splice(0)).toString());
      if (header.type === "file") owed = header.bytes;
      if (!Number.isInteger(owed) || owed < 0) throw new Error("The snapshot has a file with no size.");
      yield header;
    }
  }
  if (owed > 0 || line.length > 0) throw new Error("The snapshot is cut short.");
}

export async function readSnapshot(chunks: AsyncIterable<Buffer>): Promise<Snapshot> {
  const snapshot: Snapshot = [];
  let [content, filled, total]: [Buffer, number, number] = [Buffer.alloc(0), 0, 0];
  for await (const item of decodeSnapshot(chunks)) {
    if (Buffer.isBuffer(item)) filled += item.copy(content, filled);
    else if (item.type === "file") {
      const { bytes, ...metadata } = item;
      total += bytes;
      if (total > SNAPSHOT_BYTES) throw new Error("The snapshot is over its limit.");
      [content, filled] = [Buffer.allocUnsafe(bytes), 0];
      snapshot.push({ ...metadata, content });
    } else snapshot.push(item);
  }
  return snapshot;
}

/** Joins small pieces, since each write to a daemon has a cost of its own. */
export function* inBatches(pieces: Iterable<Buffer>): Iterable<Buffer> {
  const size = 1 << 18;
  const batch: Buffer[] = [];
  let bytes = 0;
  for (const piece of pieces) {
    for (let start = 0; start < piece.length; start += size) {
      batch.push(piece.subarray(start, start + size));
      bytes += Math.min(size, piece.length - start);
      if (bytes < size) continue;
      yield Buffer.concat(batch.splice(0));
      bytes = 0;
    }
  }
  if (bytes > 0) yield Buffer.concat(batch);
}
