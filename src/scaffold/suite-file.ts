import { Document, isScalar, visit } from "yaml";
import type { ShortTaskInput } from "../project/suite-schema.ts";

export interface SuiteEntry {
  key: string;
  task: ShortTaskInput;
  comment?: string;
}

/** A suite for a person to read and edit. The library quotes whatever YAML would not read back as the same text. */
export function renderSuite(comment: string, defaults: object, entries: SuiteEntry[]): string {
  const head = write(new Document(defaults, OPTIONS));
  return `${asComment(comment)}\n${head}tasks:\n${renderEntries(entries, "  ")}`;
}

/** The lines of these tasks, for a suite whose keys under `tasks` have this indent. */
export function renderEntries(entries: SuiteEntry[], indent: string): string {
  const texts = entries.map(({ key, task, comment }) => {
    const text = write(new Document({ [key]: task }, OPTIONS));
    return `${comment === undefined ? "" : `${asComment(comment)}\n`}${text}`;
  });
  return texts.join("").replace(/(^|\n)(?=[^\n])/g, `$1${indent}`);
}

// Other tools still read YAML 1.1, where `no` is false.
const OPTIONS = { compat: "yaml-1.1", aliasDuplicateObjects: false } as const;

/** A call, or a list of plain values, takes one line. */
function write(document: Document): string {
  visit(document, {
    Map(_, map): void {
      map.flow = isScalar(map.get("tool", true));
    },
    Seq(_, list): void {
      list.flow = list.items.every(isScalar);
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function asComment(text: string): string {
  return text.replace(/^/gm, "# ");
}
