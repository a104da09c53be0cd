// Stands in for the files that a trial could not keep, and tells whether the verifier has read one since.
// Usage: stand-ins place|check LIST, where LIST is a JSON array of {path, bytes, hash}. It prints positions in that list:
// of the files that are not there, or of the first that may have been read.
import { closeSync, lstatSync, openSync, readFileSync, readSync, type Stats, truncateSync, utimesSync } from "node:fs";

const [command, list = ""] = process.argv.slice(2);
const files: { path: string; bytes: number; hash: string }[] = JSON.parse(readFileSync(list, "utf8"));
const statOf = (path: string): Stats | undefined => {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
};

function holds(path: string, text: string): boolean {
  const stats = statOf(path);
  return stats?.isFile() === true && stats.size === text.length && readFileSync(path, "utf8") === text;
}

// A read renews a time of access that is this old, also on a file system that seldom does so.
function place(path: string, bytes: number): void {
  const { mtime } = lstatSync(path);
  truncateSync(path, bytes);
  utimesSync(path, 0, mtime);
}

function wasRead(path: string): boolean {
  return statOf(path)?.atimeMs !== 0;
}

function showsReads(path: string): boolean {
  const file = openSync(path, "r");
  readSync(file, Buffer.alloc(1));
  closeSync(file);
  return wasRead(path);
}

if (command === "place") {
  // Each came with its hash for its content. Where something else is there, another file has that place.
  const absent = files.flatMap(({ path, hash }, at) => (holds(path, hash) ? [] : at));
  const skipped = new Set(absent);
  for (const [at, { path, bytes }] of files.entries()) if (!skipped.has(at)) place(path, bytes);
  console.log(JSON.stringify(absent));
} else {
  const read = files.findIndex(({ path }) => wasRead(path));
  const doubtful = read >= 0 ? read : files.findIndex(({ path }) => !showsReads(path));
  console.log(JSON.stringify(doubtful >= 0 ? [doubtful] : []));
}
