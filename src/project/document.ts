import { parse as parseToml, TomlError, type TomlTable } from "smol-toml";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import { InputError, messageOf, throwIfAny } from "../base/errors.ts";
import { readText, shown } from "../base/text.ts";
import type { KeyPath, Source } from "./model.ts";

export interface ParsedFile {
  data: unknown;
  source: Source;
  /** Where a key starts in the text. `data` does not keep the order of keys that are whole numbers. */
  offset?(path: KeyPath): number;
}

const MAX_ALIAS_EXPANSION = 10_000;
/** Under these keys `1.10` and `007` are text, and must not become 1.1 and 7. */
const TEXT_KEYS =
  /(^|_)(env|task_names)$|^(args|headers|version|ref|(job|model)_name|(task_)?apps|(app_)?connectors?|arms|baseline)$/;
const QUOTE = "Put a value in quotes if it starts with * or !, or has ${NAME} and stands inside [ ] or { }.";
const QUOTE_PROSE =
  'Check the indentation. Put a value that has ": ", or starts with a quote or a bracket, on the lines after a |.';
const PASTED: [RegExp, string][] = [
  [/^```/, "this is the fence of a Markdown code block. Remove the line."],
  [/^[ \w-]*[:=]?\u00a0/, "this line has a non-breaking space. Type it again with ordinary spaces."],
];

/** A value that YAML reads otherwise than it was meant. */
export interface Misreading {
  offset: number;
  message: string;
}

export function readYaml(path: string): ParsedFile {
  return parseYaml(readText(path), shown(path));
}

/** `reread` is for a kind of file with its own rules on what is text. It finds repeated keys too. */
export function parseYaml(
  text: string,
  file: string,
  reread?: (document: Document, text: string) => Misreading[],
): ParsedFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, uniqueKeys: !reread });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  // Errors after the first mostly follow from it.
  const [error] = document.errors;
  if (error) {
    const reason = error.code === "MULTIPLE_DOCS" ? 'A second document starts at "---"' : error.message;
    const line = lineAt(error.pos[0]);
    const unquoted = error.code === "BAD_ALIAS" || /[[{][^"']*\$\{/.test(text.split("\n")[line - 1] ?? "");
    throw broken(file, text, line, `broken YAML: ${reason}`, reread ? QUOTE_PROSE : unquoted ? QUOTE : undefined);
  }
  const misread = misreadText(document);
  if (misread !== undefined) throw broken(file, text, lineAt(misread), "YAML reads this as an alias or a tag", QUOTE);
  if (reread === undefined) keepNumbersAsWritten(document);
  else throwIfAny(reread(document, text).map(({ offset, message }) => ({ file, line: lineAt(offset), message })));
  try {
    const data: unknown = document.toJS({ maxAliasCount: MAX_ALIAS_EXPANSION });
    // An alias inside its own anchor makes a cycle, which this refuses.
    JSON.stringify(data);
    const offset = (keys: KeyPath): number => offsetOf(document, keys);
    return { data, source: { file, lineOf: (keys) => lineAt(offset(keys)) }, offset };
  } catch (cause) {
    const reason = messageOf(cause).split("\n")[0];
    throw new InputError([{ file, message: `its aliases cannot be expanded: ${reason}. Write the values out.` }]);
  }
}

export function readToml(path: string): ParsedFile {
  const file = shown(path);
  const text = readText(path);
  try {
    return {
      data: keepDecimalsAsWritten(parseToml(text), text),
      source: { file, lineOf: (keys) => tomlLine(text, keys) },
    };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const reason = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw broken(file, text, error.line, `broken TOML: ${reason}`);
  }
}

/** Characters pasted from a web page are hard to see, and a parser's message does not name them. */
function broken(
  file: string,
  text: string,
  line: number,
  reason: string,
  fix = "Correct this line, or the one above.",
): InputError {
  const lines = text.split("\n");
  const pasted = PASTED.flatMap(([pattern, message]) =>
    lines.flatMap((each, index) => (pattern.test(each) ? [{ file, line: index + 1, message }] : [])),
  );
  return new InputError(pasted.length > 0 ? pasted : [{ file, line, message: `${reason}. ${fix}` }]);
}

/** Where a value such as `*-slow` or `!secret` starts. YAML would drop the second in silence. */
function misreadText(document: Document): number | undefined {
  const anchors = new Set<string | undefined>();
  let offset = document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED")?.pos[0];
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) anchors.add(node.anchor);
      else if (!anchors.has(node.source)) offset ??= node.range?.[0];
    },
  });
  return offset;
}

function keepNumbersAsWritten(document: Document): void {
  visit(document, {
    Scalar(_, node, ancestors) {
      const keys = ancestors.filter(isPair).map((pair) => String(pair.key));
      if (typeof node.value === "number" && keys.some((key) => TEXT_KEYS.test(key))) node.value = node.source;
    },
  });
}

/** As in YAML, a variable's `2.0` must not become 2. The TOML parser keeps no text, so this reads it from its line. */
function keepDecimalsAsWritten(data: TomlTable, text: string): TomlTable {
  const env: Record<string, unknown> = Object(Object(data.connector_evals).env);
  for (const name of Object.keys(env).filter((key) => typeof env[key] === "number")) {
    const line = text.split("\n")[tomlLine(text, ["connector_evals", "env", name]) - 1] ?? "";
    const decimals = [...line.matchAll(/(\w+)["']?\s*=\s*(-?\d+\.\d+)\b/g)];
    env[name] = decimals.find(([, key, value]) => key === name && Number(value) === env[name])?.[2] ?? env[name];
  }
  return data;
}

/** The deepest part of the path that the file has. */
function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of keys) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}

/** The TOML parser keeps no positions, so this looks for each key after the one before it. */
function tomlLine(text: string, keys: KeyPath): number {
  const lines = text.split("\n");
  let found = 0;
  for (const key of keys.filter((part) => typeof part === "string")) {
    const pattern = new RegExp(`^(?!\\s*#)(.*[\\s[.{,"'])?${key.replace(/\W/g, "\\$&")}["']?\\s*[\\].=]`);
    const next = lines.findIndex((line, index) => index >= found && pattern.test(line));
    if (next >= 0) found = next;
  }
  return found + 1;
}
