// A value from the set-up reaches a script in a variable, so that bash never reads it as code.
import { createRequire } from "node:module";
import type { SyntaxNode } from "unbash";
import { memoize } from "../base/memoize.ts";
import { namesIn, replacePlaceholders } from "../base/placeholders.ts";

export interface ShellWithValues {
  /** With the variable ce_value_0 in place of the first of `values`, and so on. */
  script: string;
  /** `integer`: bash does arithmetic on it, where it would run a command that the value holds. */
  values: { name: string; integer: boolean }[];
  /** Why a value cannot stay text where it stands. */
  flaw?: string;
}

type Quoting = "none" | "single" | "ansi" | "double" | "arithmetic" | "quoted heredoc" | "code";

const REFERENCE: Record<Quoting, (variable: string) => string> = {
  none: (variable) => `"${variable}"`,
  single: (variable) => `'"${variable}"'`,
  ansi: (variable) => `'"${variable}"$'`,
  double: (variable) => variable,
  arithmetic: (variable) => variable,
  "quoted heredoc": () => "",
  code: () => "",
};

const FLAWS: Partial<Record<Quoting, string>> = {
  "quoted heredoc": "stands in a here-document that takes no values. Remove the quotes around its end word.",
  code: "would be run as code here. Give it to the inner command as an argument or in a variable.",
};

/** The parser takes long to load, and most commands never need it. */
let parser: typeof import("unbash") | undefined;

/** Each script is read for its flaws and again for its file, and a default is read for every task. */
export const withValues: (shell: string) => ShellWithValues = memoize(rewrite);

function rewrite(shell: string): ShellWithValues {
  if (namesIn(shell).length === 0) return { script: replacePlaceholders(shell, String), values: [] };
  const quotingAt = quotingIn(shell);
  const result: Omit<ShellWithValues, "script"> = { values: [] };
  const script = replacePlaceholders(shell, (name, offset) => {
    const quoting = quotingAt(offset);
    if (FLAWS[quoting]) result.flaw ??= `{{${name}}} ${FLAWS[quoting]}`;
    const index = result.values.push({ name, integer: quoting === "arithmetic" }) - 1;
    // As in "costs ${{price}}", where the sign is text.
    const afterSign = /(?<!\\)\$$/.test(shell.slice(Math.max(offset - 2, 0), offset)) && !/single|ansi/.test(quoting);
    return (afterSign ? "\0" : "") + REFERENCE[quoting](`\${ce_value_${index}}`);
  });
  return { ...result, script: script.replaceAll("$\0", "\\$") };
}

function quotingIn(shell: string): (offset: number) => Quoting {
  parser ??= createRequire(import.meta.url)("unbash") as typeof import("unbash");
  const { parse, forEachChild } = parser;
  const plain = shell.replace(/\$?\{\{ ?[A-Za-z_][\w.-]* ?\}\}/g, (found) => "x".repeat(found.length));
  const spans: { pos: number; end: number; quoting: Quoting }[] = [];
  const visit = (node: SyntaxNode, outer: Quoting): void => {
    const quoting = quotingOf(node, outer);
    spans.push({ pos: node.pos, end: node.end, quoting });
    // Its positions are those of a text with the backslashes removed.
    if (node.type === "CommandExpansion" && node.script?.source !== undefined)
      spans.push({ pos: node.pos, end: node.end, quoting: "code" });
    else forEachChild(node, (child) => visit(child, imposedOn(child, node) ?? quoting));
  };
  visit(parse(plain), "none");
  return (offset) => spans.findLast(({ pos, end }) => pos <= offset && offset < end)?.quoting ?? "none";
}

function quotingOf(node: SyntaxNode, outer: Quoting): Quoting {
  if (outer === "code" || outer === "quoted heredoc") return outer;
  if (/^Arithmetic(Expansion|Command|Word)$|^Slice$/.test(node.type)) return "arithmetic";
  if (outer === "arithmetic") return node.type === "Script" ? "none" : outer;
  if (node.type === "SingleQuoted") return "single";
  if (node.type === "AnsiCQuoted") return "ansi";
  if (/^(DoubleQuoted|LocaleString|HereDocBody)$/.test(node.type)) return "double";
  return node.type === "Script" || node.type === "ParameterExpansion" ? "none" : outer;
}

/** What a node makes of one of its parts, whatever that part's own quotes. */
function imposedOn(child: SyntaxNode, node: SyntaxNode): Quoting | undefined {
  if (node.type === "HereDoc" && child === node.body && node.delimiter?.quoted) return "quoted heredoc";
  if (node.type === "TestBinary" && /^-(eq|ne|[lg][te])$/.test(node.operator)) return "arithmetic";
  if ("index" in node && child === node.index) return "arithmetic";
  if (node.type !== "Command" || child === node.name) return undefined;
  const program = node.name?.value ?? "";
  if (program === "let") return "arithmetic";
  const words = node.args.filter((arg) => arg.type === "Word");
  const afterC = words.find((_, at) => /^-\w*c$/.test(words[at - 1]?.value ?? ""));
  const isCode = program === "eval" || program === "trap" || (/(^|\/)(ba|da|z)?sh$/.test(program) && child === afterC);
  return isCode ? "code" : undefined;
}
