import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import { createUnzip } from "node:zlib";
import { Parser } from "tar";
import yauzl from "yauzl";
import { archiveKind, HEAD_BYTES } from "./archive-kind.ts";
import { createReplacer, type Replacer, type Search } from "./replacer.ts";

/** A tar.gz is two levels. */
const MAX_DEPTH = 6;
const MAX_UNPACKED_BYTES = 1024 ** 3;
/** A zip is read from its end, so one inside another archive has to fit in memory. */
const MAX_INNER_ZIP_BYTES = 64 * 1024 ** 2;

type Chunks = AsyncIterable<Buffer>;

interface Inspection {
  finder: Replacer;
  bytesLeft: number;
}

/** True only if all of the archive was read, and no secret is in it. */
export async function isSafeArchive(path: Buffer, size: number, search: Search): Promise<boolean> {
  const finder = createReplacer(search, () => unsafe("a secret"));
  const file = createReadStream(path);
  try {
    await inspect(file, 0, { finder, bytesLeft: size + MAX_UNPACKED_BYTES }, path.toString());
    return true;
  } catch {
    return false;
  } finally {
    file.destroy();
  }
}

async function inspect(content: Chunks, depth: number, inspection: Inspection, path?: string): Promise<void> {
  const { head, chunks } = await peek(content);
  const kind = archiveKind(head);
  if (kind === "unsupported" || (kind !== undefined && depth >= MAX_DEPTH)) unsafe("an archive that is not opened");
  const limit = kind === "zip" && path === undefined ? MAX_INNER_ZIP_BYTES : Infinity;
  // An archive's own bytes are searched too, for the names and comments in them.
  const bytes = Readable.from(searched(chunks, limit, inspection));
  const inner = (part: Chunks): Promise<void> => inspect(part, depth + 1, inspection);
  if (kind === "deflate") return pipeline(bytes, createUnzip(), inner);
  if (kind === "tar") return eachTarEntry(bytes, inner);
  if (kind === "zip" && path === undefined)
    return eachZipEntry(await yauzl.fromBufferPromise(await buffer(bytes)), inner);
  await finished(bytes.resume());
  if (kind === "zip" && path !== undefined) await eachZipEntry(await yauzl.openPromise(path), inner);
}

async function* searched(chunks: Chunks, limit: number, inspection: Inspection): Chunks {
  const scanner = inspection.finder.scanner();
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    inspection.bytesLeft -= chunk.length;
    if (size > limit || inspection.bytesLeft < 0) unsafe("too much to read");
    scanner(chunk.toString("latin1"), false);
    yield chunk;
  }
  scanner("", true);
}

async function eachZipEntry(zip: yauzl.ZipFile, visit: (content: Chunks) => Promise<void>): Promise<void> {
  for await (const entry of zip.eachEntry()) await visit(await zip.openReadStreamPromise(entry));
}

function eachTarEntry(bytes: Readable, visit: (content: Chunks) => Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    let visits: Promise<unknown> = Promise.resolve();
    const parser = new Parser({ strict: true });
    parser.on("entry", (entry: Chunks) => (visits = Promise.all([visits, visit(entry)]).catch(reject)));
    parser.on("error", reject).on("end", () => Promise.all([visits, finished(bytes)]).then(() => resolve(), reject));
    bytes.on("error", reject).pipe(parser as unknown as NodeJS.WritableStream);
  });
}

async function peek(content: Chunks): Promise<{ head: Buffer; chunks: Chunks }> {
  const iterator = content[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const { done, value } = await iterator.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  async function* chunks(): Chunks {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, chunks: chunks() };
}

function unsafe(reason: string): never {
  throw new Error(`The archive holds ${reason}.`);
}
