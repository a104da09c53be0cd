// A value from the set-up reaches a script in a variable, so that bash never reads it as code.
import type { Command, SyntaxNode, Word } from "unbash";
import { memoize } from "../base/memoize.ts";
import { isInJqString, namesIn, replacePlaceholders } from "../base/placeholders.ts";
import { shellParser } from "./shell-parser.ts";

export interface ShellWithValues {
  /** With the variable ce_value_0 in place of the first of `values`, and so on. */
  script: string;
  /** `integer`: bash does arithmetic on it, where it would run a command that the value holds. */
  values: { name: string; integer: boolean }[];
  /** Why a value cannot stay text where it stands. */
  flaw?: string;
}

type Quoting = "none" | "single" | "ansi" | "double" | "arithmetic" | "jq string" | "quoted heredoc" | "code";

const REFERENCE: Record<Quoting, (variable: string) => string> = {
  none: (variable) => `"\${${variable}}"`,
  single: (variable) => `'"\${${variable}}"'`,
  ansi: (variable) => `'"\${${variable}}"$'`,
  double: (variable) => `\${${variable}}`,
  arithmetic: (variable) => `\${${variable}}`,
  "jq string": (variable) => `\\(env.${variable})`,
  "quoted heredoc": () => "",
  code: () => "",
};

const FLAWS: Partial<Record<Quoting, string>> = {
  "quoted heredoc": "stands in a here-document that takes no values. Remove the quotes around its end word.",
  code: "would be run as code here. Give it to the inner command as an argument or in a variable.",
};

const SHELL = /(^|\/)(ba|da|z)?sh$/;
/** How many words follow each of jq's options that takes any. */
const JQ_OPERANDS = new Map([
  ["--arg", 2],
  ["--argjson", 2],
  ["--slurpfile", 2],
  ["--rawfile", 2],
  ["--indent", 1],
  ["-L", 1],
]);
const ONE_QUOTED_TEXT = /^('[^']*'|"([^"\\$`]|\\.)*")$/s;

/** Each script is read for its flaws and again for its file, and a default is read for every task. */
export const withValues: (shell: string) => ShellWithValues = memoize(rewrite);

function rewrite(shell: string): ShellWithValues {
  if (namesIn(shell).length === 0) return { script: replacePlaceholders(shell, String), values: [] };
  const quotingAt = quotingIn(shell);
  const result: Omit<ShellWithValues, "script"> = { values: [] };
  let exports = "";
  const script = replacePlaceholders(shell, (name, offset) => {
    const quoting = quotingAt(offset);
    if (FLAWS[quoting]) result.flaw ??= `{{${name}}} ${FLAWS[quoting]}`;
    const variable = `ce_value_${result.values.push({ name, integer: quoting === "arithmetic" }) - 1}`;
    if (quoting === "jq string") exports += `export ${variable}\n`;
    // As in "costs ${{price}}", where the sign is text.
    const afterSign =
      /(?<!\\)\$$/.test(shell.slice(Math.max(offset - 2, 0), offset)) && !/single|ansi|jq/.test(quoting);
    return (afterSign ? "\0" : "") + REFERENCE[quoting](variable);
  });
  return { ...result, script: exports + script.replaceAll("$\0", "\\$") };
}

function quotingIn(shell: string): (offset: number) => Quoting {
  const { parse, forEachChild } = shellParser();
  const plain = shell.replace(/\$?\{\{ ?[A-Za-z_][\w.-]* ?\}\}/g, (found) => "x".repeat(found.length));
  const spans: { pos: number; end: number; quoting: Quoting }[] = [];
  const filters: SyntaxNode[] = [];
  const visit = (node: SyntaxNode, outer: Quoting): void => {
    const quoting = quotingOf(node, outer);
    spans.push({ pos: node.pos, end: node.end, quoting });
    if (node.type === "Command" && node.name?.value === "jq") filters.push(...filterAmong(wordsOf(node)));
    // Its positions are those of a text with the backslashes removed.
    if (node.type === "CommandExpansion" && node.script?.source !== undefined)
      spans.push({ pos: node.pos, end: node.end, quoting: "code" });
    else forEachChild(node, (child) => visit(child, imposedOn(child, node) ?? quoting));
  };
  visit(parse(plain), "none");
  return (offset) => {
    const holds = ({ pos, end }: { pos: number; end: number }): boolean => pos <= offset && offset < end;
    const quoting = spans.findLast(holds)?.quoting ?? "none";
    const filter = /single|double/.test(quoting) ? filters.findLast(holds) : undefined;
    if (filter === undefined || !ONE_QUOTED_TEXT.test(plain.slice(filter.pos, filter.end))) return quoting;
    const before = plain.slice(filter.pos + 1, offset);
    return isInJqString(quoting === "double" ? before.replace(/\\(["\\])/g, "$1") : before) ? "jq string" : quoting;
  };
}

function wordsOf({ name, args }: Command): Word[] {
  return [...(name ? [name] : []), ...args.filter((arg) => arg.type === "Word")];
}

function filterAmong(words: Word[]): Word[] {
  let at = 1;
  while (words[at]?.value.startsWith("-")) at += 1 + (JQ_OPERANDS.get(words[at]?.value ?? "") ?? 0);
  return words.slice(at, at + 1);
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
  if (program === "eval" || program === "trap") return "code";
  // The shell may come after another program, such as timeout, env or xargs.
  const words = wordsOf(node);
  const shell = words.findIndex(({ value }) => SHELL.test(value));
  const given = shell < 0 ? [] : words.slice(shell + 1);
  const flag = given.findIndex(({ value }) => /^-[a-z]*c[a-z]*$/.test(value));
  const isOperand = ({ value }: Word): boolean => !value.startsWith("-");
  if (flag >= 0) return child === given.slice(flag).find(isOperand) ? "code" : undefined;
  const readsScript = shell === 0 && !given.some(isOperand);
  return readsScript && /^Here(Doc|String)$/.test(child.type) ? "code" : undefined;
}
