import { join } from "node:path";
import { parse } from "dotenv";
import { throwIfAny } from "../base/errors.ts";
import { existing } from "../base/folder.ts";
import { readText, shown } from "../base/text.ts";

/** The project's `.env`, or the file named in its place, under the process's environment. Empty counts as missing. */
export function readEnv(root: string, envFile?: string): Record<string, string> {
  const file = envFile ?? existing(join(root, ".env"));
  const entries = [...Object.entries(file === undefined ? {} : parseFile(file)), ...Object.entries(process.env)];
  const set = entries.filter((entry): entry is [string, string] => Boolean(entry[1]?.trim()));
  // With a prototype, `${constructor}` would seem to be set.
  return Object.setPrototypeOf(Object.fromEntries(set), null);
}

// In `A=b#c`, a shell keeps the # and dotenv starts a comment. Either reading could cut a token short in silence.
function parseFile(file: string): Record<string, string> {
  const text = readText(file);
  const values = parse(text);
  throwIfAny(
    text.split("\n").flatMap((line, index) => {
      const [, name = "", before] = /^\s*(?:export\s+)?(\w+)\s*=\s*([^\s#]+)#/.exec(line) ?? [];
      const message = `the # in ${name} may be part of the value, or start a comment. Put the value in quotes.`;
      return before !== undefined && values[name] === before ? [{ file: shown(file), line: index + 1, message }] : [];
    }),
  );
  return values;
}
