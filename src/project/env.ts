import { join } from "node:path";
import { parse } from "dotenv";
import { existing } from "./folder.ts";
import { readText } from "./text.ts";

/** The project's `.env`, or the file named in its place, under the process's environment. Empty counts as missing. */
export function readEnv(root: string, envFile?: string): Record<string, string> {
  const file = envFile ?? existing(join(root, ".env"));
  const entries = [...Object.entries(file === undefined ? {} : parse(readText(file))), ...Object.entries(process.env)];
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => Boolean(entry[1]?.trim())));
}
