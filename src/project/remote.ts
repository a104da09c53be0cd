import { existsSync, readFileSync } from "node:fs";
import { hashOf } from "../files.ts";
import { cachePath } from "../toolbox/cache.ts";
import type { Config, DatasetSettings } from "./config-schema.ts";

/** Tasks that Harbor has to download, in its own words. */
export type RemoteSource = { dataset: DatasetSettings } | { task: Config["tasks"][number] };

/** Lists the folders that a source's tasks were downloaded to. */
export function downloadIndex(source: RemoteSource): string {
  return cachePath("datasets", `${hashOf(JSON.stringify(source))}.json`);
}

export function downloadedTasks(source: RemoteSource): string[] | undefined {
  if (!existsSync(downloadIndex(source))) return undefined;
  const dirs: string[] = JSON.parse(readFileSync(downloadIndex(source), "utf8"));
  return dirs.every((dir) => existsSync(dir)) ? dirs : undefined;
}

export function describeSource(source: RemoteSource): string {
  if ("task" in source) return `${source.task.git_url} ${source.task.path}`;
  const { repo, path, name, version, ref } = source.dataset;
  return [repo, path, [name, version ?? ref].filter(Boolean).join("@")].filter(Boolean).join(" ");
}
