import { existsSync, lstatSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { hashOf, writeAtomically } from "../base/files.ts";
import { existing } from "../base/folder.ts";
import { isGenerated, type Ledger, readLedger, renderLedger } from "../project/generated.ts";
import type { Study } from "../project/study.ts";
import { renderEnvironment, takesBaseImage } from "./environment.ts";
import { writeSuiteFolders } from "./suite-folders.ts";

/** Absolute paths. */
export interface Changes {
  written: string[];
  removed: string[];
  /** Hand-written or edited files that stand where a generated one would. */
  untouched: string[];
}

type Wanted = Map<string, { content: Buffer; hash: string; executable: boolean | undefined }>;

export function materialize({ project, config, tasks }: Study): Changes {
  const wanted: Wanted = new Map();
  for (const { path, content, executable } of renderEnvironment(project, config.client_versions))
    wanted.set(path, { content: Buffer.from(content), hash: hashOf(content), executable });
  const changes: Changes = { written: [], removed: [], untouched: [] };
  writeSuiteFolders(tasks, changes);
  for (const task of tasks.filter(({ downloaded }) => !downloaded)) {
    const dir = join(task.dir, "environment");
    const ledger = readLedger(dir);
    const needsFiles = takesBaseImage(task) || hasEditedDockerfile(dir, ledger, wanted);
    syncFolder(dir, needsFiles ? wanted : new Map(), ledger, changes);
  }
  return changes;
}

/** It began as the generated one, so it still copies the generated files. A fresh clone has the edit, but no ledger to say so. */
function hasEditedDockerfile(dir: string, ledger: Ledger, wanted: Wanted): boolean {
  const file = existing(join(dir, "Dockerfile"));
  if (file === undefined || isGenerated(dir, "Dockerfile", ledger)) return false;
  const lines = readFileSync(file, "utf8").match(/^\s*COPY\s(?!.*--from).*/gim) ?? [];
  const sources = lines.flatMap((line) => line.trim().split(/\s+/).slice(1, -1)).map((word) => join(word, "/"));
  const isLacking = (path: string): boolean =>
    sources.some((source) => `${path}/`.startsWith(source) && !existsSync(resolve(dir, source)));
  return ledger.entries.size > 0 || [...wanted.keys()].some(isLacking);
}

function syncFolder(dir: string, wanted: Wanted, ledger: Ledger, changes: Changes): void {
  const ledgerTime = lstatSync(join(dir, ledger.file), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const entries = new Map<string, string>();
  for (const [path, { content, hash, executable }] of wanted) {
    const file = `${dir}/${path}`;
    const stats = lstatSync(file, { throwIfNoEntry: false });
    // As in git's index, a file that has not changed since the ledger was written needs no reading.
    const untouched =
      stats !== undefined &&
      stats.ctimeMs <= ledgerTime &&
      stats.size === content.length &&
      ledger.entries.get(path) === hash;
    if (!untouched && !(stats?.isFile() && readFileSync(file).equals(content))) {
      if (stats !== undefined && !isGenerated(dir, path, ledger)) {
        changes.untouched.push(file);
        continue;
      }
      writeAtomically(file, content, executable);
      changes.written.push(file);
    }
    entries.set(path, hash);
  }
  for (const path of ledger.entries.keys()) {
    if (wanted.has(path) || !isGenerated(dir, path, ledger)) continue;
    rmSync(join(dir, path));
    removeEmptyFolders(dir, dirname(path));
    changes.removed.push(join(dir, path));
  }
  const text = entries.size === 0 ? undefined : renderLedger(entries);
  if (text === ledger.text) return;
  if (text === undefined) rmSync(join(dir, ledger.file));
  else writeAtomically(join(dir, ledger.file), text);
}

function removeEmptyFolders(dir: string, folder: string): void {
  if (folder === "." || readdirSync(join(dir, folder)).length > 0) return;
  rmdirSync(join(dir, folder));
  removeEmptyFolders(dir, dirname(folder));
}
