import { isUtf8 } from "node:buffer";
import {
  createReadStream,
  createWriteStream,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { pipeline } from "node:stream/promises";
import { archiveKind } from "./archive-kind.ts";
import { mask, type Redactions, redact, searchFor } from "./redactor.ts";
import { createReplacer, type Replacer, type Search } from "./replacer.ts";

/** Files up to this size are read whole. Of a larger one, this much tells whether it is text. */
const SMALL_BYTES = 64 * 1024;

interface Scrub {
  text: Replacer;
  binary: Replacer;
  search: Search;
  withheld: string[];
}

/**
 * Copies a folder without its secrets. Only scrubbed bytes are ever written to `target`. Links and special files are
 * left out. `withheld` has the paths, from the folder, of the files that could not be made safe.
 */
export async function scrubFolder(
  source: string,
  target: string,
  redactions: Redactions,
): Promise<{ withheld: string[] }> {
  const search = searchFor(redactions);
  const scrub: Scrub = {
    text: createReplacer(search, redact),
    binary: createReplacer(search, mask),
    search,
    withheld: [],
  };
  await copyFolder(Buffer.from(source), Buffer.from(target), "", scrub);
  return { withheld: scrub.withheld };
}

// Paths are buffers, since an agent's file names need not be UTF-8.
async function copyFolder(source: Buffer, target: Buffer, shown: string, scrub: Scrub): Promise<void> {
  mkdirSync(target, { recursive: true });
  const names = readdirSync(source, "latin1").sort();
  const taken = new Set(names);
  for (const name of names) {
    const safeName = scrubName(name, taken, scrub.binary);
    const [from, to] = [child(source, name), child(target, safeName)];
    const path = shown + Buffer.from(safeName, "latin1").toString();
    try {
      const stats = lstatSync(from);
      if (stats.isDirectory()) await copyFolder(from, to, `${path}/`, scrub);
      else if (stats.isFile() && !(await copyFile(from, to, stats, scrub))) scrub.withheld.push(path);
    } catch (error) {
      // One file that an agent locked or nested too deep must not cost the whole trial.
      if (!["EACCES", "ENAMETOOLONG"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
      scrub.withheld.push(path);
    }
  }
}

async function copyFile(
  from: Buffer,
  to: Buffer,
  stats: { size: number; mode: number },
  scrub: Scrub,
): Promise<boolean> {
  const small = stats.size <= SMALL_BYTES;
  const head = small ? readFileSync(from) : Buffer.concat(await createReadStream(from, { end: SMALL_BYTES }).toArray());
  const hasSecrets = scrub.search.literals.length + scrub.search.prefixes.length > 0;
  if (hasSecrets && archiveKind(head) !== undefined) {
    const { isSafeArchive } = await import("./archive.ts");
    if (!(await isSafeArchive(from, stats.size, scrub.search))) return false;
  }
  const replacer = isText(head, small) ? scrub.text : scrub.binary;
  const mode = stats.mode & 0o100 ? 0o755 : 0o644;
  if (small) writeFileSync(to, replacer.bytes(head.toString("latin1")), { encoding: "latin1", mode });
  else await pipeline(createReadStream(from), replacer.stream(), createWriteStream(to, { mode }));
  return true;
}

function isText(head: Buffer, whole: boolean): boolean {
  // The head of a longer file can end inside a character.
  const cuts = whole ? [0] : [0, 1, 2, 3];
  // A PDF can be all text, and still finds its parts by their offsets.
  if (head.includes(0) || head.toString("latin1", 0, 5) === "%PDF-") return false;
  return cuts.some((cut) => isUtf8(head.subarray(0, head.length - cut)));
}

function scrubName(name: string, taken: Set<string>, masker: Replacer): string {
  const masked = masker.bytes(name);
  if (masked === name) return name;
  const base = masked.replace(/\*{8,}/g, "REDACTED");
  let unique = base;
  for (let count = 2; taken.has(unique); count++) unique = `${count}-${base}`;
  taken.add(unique);
  return unique;
}

function child(folder: Buffer, name: string): Buffer {
  return Buffer.concat([folder, Buffer.from(`/${name}`, "latin1")]);
}
