import Handlebars from "handlebars";
import { stringify } from "yaml";
import type { FileContent } from "../base/files.ts";
import { readFolder } from "../base/folder.ts";
import { packagePath } from "../base/package.ts";
import { quote } from "../base/strings.ts";

// Every value of a user's goes through the one that fits its file's language.
const helpers = {
  quote,
  json: (value: unknown): string => JSON.stringify(value),
  yaml: (value: unknown): string => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd(),
};

/** The files of one folder of templates, with paths from `dir`. */
export function render(template: string, dir: string, values: object): FileContent[] {
  return readFolder(packagePath("src/scaffold/templates", template)).map(({ path, content }) => ({
    path: `${dir}/${path.replace(/\.hbs$/, "")}`,
    content: Handlebars.compile(String(content), { noEscape: true })(values, { helpers }),
    executable: path.endsWith(".sh.hbs"),
  }));
}

/** Without the keys that say nothing. Undefined if none is left. */
export function compact(settings: object): object | undefined {
  const entries = Object.entries(settings).filter(([, value]) => value !== undefined && value?.length !== 0);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
