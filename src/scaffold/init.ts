import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { existing, readFile } from "../base/folder.ts";
import { packagePath } from "../base/package.ts";
import { readText } from "../base/text.ts";
import { type Created, createFiles } from "./create.ts";
import { shippedStudy } from "./shipped.ts";

export const FIRST_CONFIG = "configs/demo.yaml";
const IGNORED = [".env", "jobs/"];

export function initProject(root: string): Created {
  const created = createFiles(root, [
    ...shippedStudy(FIRST_CONFIG),
    readFile(packagePath(".env.example"), ".env.example"),
  ]);
  return ignoreSecrets(join(root, ".gitignore"))
    ? { ...created, written: [...created.written, ".gitignore"] }
    : created;
}

/** A .gitignore that is there already gets the lines that it lacks, since a committed .env is a leak. */
function ignoreSecrets(file: string): boolean {
  const text = existing(file) === undefined ? "" : readText(file);
  const lines = text.split("\n").map((line) => line.trim());
  const lacking = IGNORED.filter((pattern) => !lines.includes(pattern) && !lines.includes(`/${pattern}`));
  if (lacking.length > 0) appendFileSync(file, `${lines.at(-1) === "" ? "" : "\n"}${lacking.join("\n")}\n`);
  return lacking.length > 0;
}
