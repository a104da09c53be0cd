import { readdirSync } from "node:fs";
import { join } from "node:path";
import { existing, isFolder } from "../base/folder.ts";
import { readTail } from "../base/read.ts";
import { readYaml } from "./document.ts";
import { attempt } from "./validate.ts";

const YAML = /\.ya?ml$/i;
const MOST_BYTES = 2 * 1024 * 1024;
/** A suite with a mistake must not be passed over, and a config or a Compose file beside it must. */
const LOOKS_LIKE_SUITE =
  /(^|[\s{,])["']?ask["']?\s*:|^tasks:[ \t]*\r?\n[ \t]+[\w.+-]+:[ \t]*\r?\n[ \t]+(expect|check|rubric):/m;

/** The file itself if it is YAML, else the suites in the folder. */
export function suiteFiles(path: string): string[] {
  if (!isFolder(path)) return YAML.test(path) && existing(path) ? [path] : [];
  return readdirSync(path)
    .filter((name) => YAML.test(name) && !name.startsWith("."))
    .sort()
    .flatMap((name) => existing(join(path, name)) ?? [])
    .filter(looksLikeSuite);
}

export function looksLikeSuite(file: string): boolean {
  // UTF-16, which is refused later with its fix, has a zero beside each letter.
  return LOOKS_LIKE_SUITE.test(readTail(file, MOST_BYTES)?.replaceAll("\0", "") ?? "");
}

/** The apps that each task of a suite with mistakes seems to be for. */
export function suiteAppsAsWritten(file: string): string[][] {
  const { apps, tasks } = Object(attempt([], () => readYaml(file).data));
  return Object.values(Object(tasks)).map((task) =>
    [Object(task).apps ?? apps].flat().filter((name) => typeof name === "string"),
  );
}
