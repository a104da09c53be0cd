import { parse as parseToml, TomlError } from "smol-toml";
import { type Document, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { InputError, messageOf } from "../errors.ts";
import type { KeyPath, Source } from "./model.ts";
import { readText, shown } from "./text.ts";

export interface ParsedFile {
  data: unknown;
  source: Source;
}

const MAX_ALIAS_EXPANSION = 10_000;
/** Under these keys `1.10` and `007` are text, and must not become 1.1 and 7. */
const TEXT_KEYS = /(^|_)env$|^(args|headers|version|ref|job_name|model_name|task_names|exclude_task_names)$/;
const PASTED: [RegExp, string][] = [
  [/^```/, "this is the fence of a Markdown code block. Remove the line."],
  [/^[ \w-]*[:=]?\u00a0/, "this line has a non-breaking space. Type it again with ordinary spaces."],
];

export function readYaml(path: string): ParsedFile {
  const file = shown(path);
  const lineCounter = new LineCounter();
  const text = readText(path);
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  // Errors after the first are mostly its echoes.
  const [error] = document.errors;
  if (error) {
    const reason = error.code === "MULTIPLE_DOCS" ? 'A second document starts at "---"' : error.message;
    throw broken(file, text, lineAt(error.pos[0]), `broken YAML: ${reason}`);
  }
  keepNumbersAsWritten(document);
  try {
    const data: unknown = document.toJS({ maxAliasCount: MAX_ALIAS_EXPANSION });
    // An alias inside its own anchor makes a cycle, which this refuses.
    JSON.stringify(data);
    return { data, source: { file, lineOf: (keys) => lineAt(offsetOf(document, keys)) } };
  } catch (cause) {
    const reason = messageOf(cause).split("\n")[0];
    throw new InputError([{ file, message: `its aliases cannot be expanded: ${reason}. Write the values out.` }]);
  }
}

export function readToml(path: string): ParsedFile {
  const file = shown(path);
  const text = readText(path);
  try {
    return { data: parseToml(text), source: { file, lineOf: (keys) => tomlLine(text, keys) } };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const reason = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw broken(file, text, error.line, `broken TOML: ${reason}`);
  }
}

/** What pasting from a page leaves behind is hard to see, and a parser's message does not name it. */
function broken(file: string, text: string, line: number, reason: string): InputError {
  const lines = text.split("\n");
  const pasted = PASTED.flatMap(([pattern, message]) =>
    lines.flatMap((each, index) => (pattern.test(each) ? [{ file, line: index + 1, message }] : [])),
  );
  return new InputError(
    pasted.length > 0 ? pasted : [{ file, line, message: `${reason}. Correct this line, or the one above.` }],
  );
}

function keepNumbersAsWritten(document: Document): void {
  visit(document, {
    Scalar(_, node, ancestors) {
      const keys = ancestors.filter(isPair).map((pair) => String(pair.key));
      if (typeof node.value === "number" && keys.some((key) => TEXT_KEYS.test(key))) node.value = node.source;
    },
  });
}

/** The deepest part of the path that the file has. */
function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of keys) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && String(item.key) === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

/** The TOML parser keeps no positions, so this looks for each key after the one before it. */
function tomlLine(text: string, keys: KeyPath): number {
  const lines = text.split("\n");
  let found = 0;
  for (const key of keys.filter((part) => typeof part === "string")) {
    const pattern = new RegExp(`^(?!\\s*#)(.*[\\s[.{,"'])?${key.replace(/\W/g, "\\$&")}["']?\\s*[\\].=]`);
    found = Math.max(
      found,
      lines.findIndex((line, index) => index >= found && pattern.test(line)),
    );
  }
  return found + 1;
}
