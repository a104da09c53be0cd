import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { cachePath } from "../base/cache.ts";
import type { Place } from "../base/errors.ts";
import { hashOf, writeAtomically } from "../base/files.ts";
import type { Config, DatasetSettings } from "./config-schema.ts";

/** Tasks that Harbor has to download, as its config names them, and where they were asked for. */
export type RemoteSource = { place: Place } & ({ dataset: DatasetSettings } | { task: Config["tasks"][number] });

/** The folders that a source's tasks were last downloaded to. */
export function downloadedTasks(source: RemoteSource): string[] | undefined {
  if (!existsSync(indexOf(source))) return undefined;
  const dirs: string[] = JSON.parse(readFileSync(indexOf(source), "utf8"));
  return dirs.every((dir) => existsSync(dir)) ? dirs : undefined;
}

export function recordDownload(source: RemoteSource, dirs: string[]): void {
  writeAtomically(indexOf(source), JSON.stringify(dirs));
}

export function describeSource(source: RemoteSource): string {
  if ("task" in source) return withoutLogins(`${source.task.git_url} ${source.task.path}`);
  const { repo, path, name, version, ref } = source.dataset;
  return withoutLogins([repo, path, [name, version ?? ref].filter(Boolean).join("@")].filter(Boolean).join(" "));
}

export function withoutLogins(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, "$1");
}

/** A repository on this machine becomes an address that means the same from any folder. */
export function gitAddress(text: string, root: string): string {
  return /^[./]/.test(text) ? pathToFileURL(resolve(root, text)).href : text;
}

function indexOf({ place: _, ...source }: RemoteSource): string {
  return cachePath("datasets", `${hashOf(JSON.stringify(source))}.json`);
}
