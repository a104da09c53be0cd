// A suite is mostly prose, shell and ids, much of which YAML would read as something else, in silence.
import { type Document, isPair, isScalar, type Node, type Pair, Scalar, visit } from "yaml";
import { amountIn, EXACT_DIGITS } from "../base/match.ts";
import { isPlaceholder } from "../base/placeholders.ts";
import type { Misreading } from "./document.ts";

/** By their paths within a task. */
const TYPED = /^(timeout_sec|guessable|shared_verifier|calls\.(at_most|skill)|expect\.(number|within))$/;
const JSON_VALUE = /^(expect\.json|solve\.mcpc?\.input)(\.|$)/;
const SHELL = /^(check|setup|cleanup|expect\.command|solve\.cli)$/;
const SOLUTION = /^solve(\.mcpc?)?$/;
const DECIMAL = /^-?((0|[1-9]\d*)(\.\d+)?|\.\d+)$/;

/** Gives each value the reading that its author meant, and lists those whose meaning is lost. */
export function readAsWritten(document: Document, text: string): Misreading[] {
  const found: Misreading[] = [];
  const refuse = (node: Node, message: string): void => void found.push({ offset: node.range?.[0] ?? 0, message });
  const sourceOf = (node: Node): string => text.slice(node.range?.[0], node.range?.[1]);
  visit(document, {
    Map(_, map) {
      if (map.flow && isPlaceholder(sourceOf(map)))
        return Object.assign(new Scalar(sourceOf(map)), { range: map.range });
      const seen = new Set<unknown>();
      for (const { key, value } of map.items) {
        if (!isScalar(key) || key.source === "<<") continue;
        if (map.flow && value === null)
          refuse(key, `YAML reads "${key.source}" as a key. Put a text in quotes if it has a comma inside { }.`);
        key.value = key.source;
        if (seen.has(key.value)) refuse(key, `"${key.value}" is here twice. Rename one, or remove it.`);
        seen.add(key.value);
      }
      return undefined;
    },
    Seq(_, list, ancestors) {
      if (list.flow && SHELL.test(pathOf(ancestors)))
        refuse(list, "YAML reads a value that starts with [ as a list. Put it in quotes, or after a line with |.");
    },
    Scalar(role, node, ancestors) {
      if (role === "key" || node.type !== Scalar.PLAIN) return;
      const end = node.range?.[1] ?? 0;
      if (node.tag === "!") refuse(node, "YAML drops a ! at the start of a value. Put the value in quotes.");
      if (/^[ \t]*#[^\s#]/.test(text.slice(end, end + 40)))
        refuse(node, "YAML drops all from the # on, as a comment. Put the value in quotes, or a space after the #.");
      const path = pathOf(ancestors);
      if ((SHELL.test(path) || SOLUTION.test(path)) && sourceOf(node).includes("\n"))
        refuse(
          node,
          "YAML joins these lines into one command. Put | after the key to keep them apart, or >- to join them.",
        );
      if (node.tag === undefined && node.source) node.value = readingOf(node.value, node.source, path);
    },
  });
  return found;
}

function readingOf(value: unknown, source: string, path: string): unknown {
  if (TYPED.test(path)) return value;
  const digits = source.replace(/\D/g, "").length;
  // A long id may print as it was written, and still be the same double as its neighbours.
  const isExact = String(value) === source && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER;
  const isNumber = DECIMAL.test(source) && (digits <= EXACT_DIGITS || isExact);
  if (path === "expect") return isNumber ? value : (amountIn(source) ?? source);
  if (JSON_VALUE.test(path)) return isNumber || /^(true|false|null)$/.test(source) ? value : source;
  return value === null ? value : source;
}

function pathOf(ancestors: readonly (Document | Node | Pair)[]): string {
  const keys = ancestors.flatMap((pair) => (isPair(pair) && isScalar(pair.key) ? String(pair.key.source) : []));
  return (keys[0] === "tasks" ? keys.slice(2) : keys).filter((key) => key !== "<<").join(".");
}
