import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A file that has been computed and not yet written. */
export interface FileContent {
  path: string;
  content: string | Buffer;
  executable?: boolean;
}

export function under(dir: string, files: FileContent[]): FileContent[] {
  return files.map((file) => ({ ...file, path: `${dir}/${file.path}` }));
}

export function writeFiles(dir: string, files: FileContent[]): void {
  for (const { path, content, executable } of files) writeAtomically(join(dir, path), content, executable);
}

/** A reader sees the old content or the new, whenever the writer dies. */
export function writeAtomically(path: string, content: string | Buffer, executable = false): void {
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(temporary, content, { mode: executable ? 0o755 : 0o644 });
  renameSync(temporary, path);
}

export function hashOf(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

export function hashFiles(files: FileContent[]): string {
  const lines = files.map(({ path, content }) => `${path}\0${hashOf(content)}`);
  return hashOf(lines.sort().join("\n"));
}
