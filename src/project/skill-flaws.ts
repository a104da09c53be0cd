import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { shown } from "../base/text.ts";

/** What makes some harness keep a skill from its model. */
export type SkillFlaw = "no front matter" | "broken YAML" | "no name" | "no description" | "user only";

export interface FoundFlaw {
  flaw: SkillFlaw;
  file: string;
  line: number;
  /** The flaw in words, and its fix. */
  message: string;
}

const FRONT_MATTER = /^---[ \t]*\n([\s\S]*?\n)??---[ \t]*(\n|$)/;
const USER_ONLY = /^disable-model-invocation:\s*["']?true\b/im;
/** As in `description: Use when: asked`. It is no YAML, but every harness reads it. */
const VALUE_WITH_COLON = /^(\w+): +([^"'\s].*:.*)$/gm;

export function flawsOfSkill(dir: string): FoundFlaw[] {
  const path = join(dir, "SKILL.md");
  const text = new TextDecoder().decode(readFileSync(path)).replaceAll("\r\n", "\n");
  const found = (flaw: SkillFlaw, message: string, line = 1): FoundFlaw => ({ flaw, file: shown(path), line, message });
  const match = text.match(FRONT_MATTER);
  if (!match) {
    return [found("no front matter", 'it has no front matter. Begin it with "---", a name, a description and "---"')];
  }
  const written = match[1] ?? "";
  const quoted = written.replace(VALUE_WITH_COLON, (_, key, value) => `${key}: ${JSON.stringify(value)}`);
  const lineAt = (source: string, offset: number): number => 1 + source.slice(0, offset).split("\n").length;
  const flaws: FoundFlaw[] = [];
  const hidden = written.search(USER_ONLY);
  if (hidden >= 0)
    flaws.push(found("user only", "only a user may invoke it. Remove this line", lineAt(written, hidden)));

  const source = parseDocument(written).errors.length === 0 ? written : quoted;
  const document = parseDocument(source, { prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const fix = error.code === "DUPLICATE_KEY" ? "Give each key once" : "Put the value in quotes";
    const line = lineAt(source, Math.min(error.pos[0], source.length - 1));
    return [...flaws, found("broken YAML", `its front matter is no valid YAML. ${fix}`, line)];
  }
  const lacking = (["name", "description"] as const).filter((key) => !document.get(key));
  return [...flaws, ...lacking.map((key) => found(`no ${key}`, `its front matter has no ${key}. Add one`))];
}
