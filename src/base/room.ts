// Which files are left out where not all of them fit.
import { lstatSync, readdirSync, statfsSync } from "node:fs";
import { unlessGone } from "./process-group.ts";

export interface SizedFile {
  /** From the folder that is copied. */
  path: string;
  bytes: number;
}

/** The most for one file, and for all together. */
export interface Room {
  fileBytes: number;
  totalBytes: number;
}

const BLOCK_BYTES = 4096;
/** Where results, trajectories, rewards and harnesses' logs are. */
const LOG = /\.jsonl?$|^((steps\/[^/]+\/)?(agent|verifier)\/)?[^/]+\.txt$/;
/** A trial's own small files get this much even on a disk that is nearly full, where they then fail loudly. */
const LEAST_BYTES = 4 * 2 ** 20;

/** Room that copies in progress have yet to fill. */
let promised = 0;

/** Leaves out what cannot be read, and follows no link below `folder`. Locations are buffers, since names need not be UTF-8. */
export function filesUnder(folder: Buffer, prefix = ""): (SizedFile & { location: Buffer })[] {
  return (unlessGone(() => readdirSync(folder, "buffer")) ?? []).flatMap((name) => {
    const location = Buffer.concat([folder, Buffer.from("/"), name]);
    const stats = unlessGone(() => lstatSync(location));
    if (stats?.isDirectory()) return filesUnder(location, `${prefix}${name}/`);
    return stats?.isFile() ? { path: `${prefix}${name}`, bytes: stats.size, location } : [];
  });
}

/** Logs get room first, and small files before large ones. */
export function filesBeyond<File extends SizedFile>(files: File[], room: Room): File[] {
  const fits = filling(room);
  const rank = ({ path }: File): number => (LOG.test(path) && !path.startsWith("artifacts/") ? 0 : 1);
  const ranked = files.map((file) => ({ file, rank: rank(file) }));
  ranked.sort((a, b) => a.rank - b.rank || a.file.bytes - b.file.bytes);
  return ranked.map(({ file }) => file).filter(({ bytes }) => !fits(bytes));
}

/** Takes files one by one, and says whether each still fits. */
export function filling({ fileBytes, totalBytes }: Room): (bytes: number) => boolean {
  let left = totalBytes;
  return (bytes) => {
    const taken = Math.ceil((bytes + 1) / BLOCK_BYTES) * BLOCK_BYTES;
    if (bytes > fileBytes || taken > left) return false;
    left -= taken;
    return true;
  };
}

/**
 * Lets `copy` write into the folder `dir` those of `files` that fit both `most` and half of the disk's free space.
 * The other half is for the trials that follow.
 */
export async function withRoom<File extends SizedFile, Result>(
  dir: string,
  files: File[],
  most: Room,
  copy: (beyond: File[], room: Room) => Promise<Result>,
): Promise<Result> {
  const room = {
    ...most,
    totalBytes: Math.min(most.totalBytes, Math.max((freeBytes(dir) - promised) / 2, LEAST_BYTES)),
  };
  const beyond = filesBeyond(files, room);
  const bytes = totalBytes(files) - totalBytes(beyond);
  promised += bytes;
  try {
    return await copy(beyond, room);
  } finally {
    promised -= bytes;
  }
}

export function freeBytes(dir: string): number {
  const { blocks, bavail, bsize } = statfsSync(dir);
  // Some network file systems give no size.
  return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY;
}

function totalBytes(files: SizedFile[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}
