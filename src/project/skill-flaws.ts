import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseDocument } from "yaml";
import { existing } from "../base/folder.ts";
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

/** What a harness may show its model of a skill. */
export interface SkillFacts {
  folder: string;
  name: string;
  description: string;
  /** Its SKILL.md. */
  text: string;
  /** How it asks not to be offered at the start, if it does. */
  restriction?: string;
  flaw?: string;
}

const FRONT_MATTER = /^---[ \t]*\n([\s\S]*?\n)??---[ \t]*(\n|$)/;
const USER_ONLY = /^disable-model-invocation:\s*["']?true\b/im;
const NOT_IMPLICIT = /\ballow_implicit_invocation:\s*false\b/;
/** As in `description: Use when: asked`. It is no YAML, but every harness reads it. */
const VALUE_WITH_COLON = /^(\w+): +([^"'\s].*:.*)$/gm;

export function describeSkill(dir: string): SkillFacts {
  const text = textOf(join(dir, "SKILL.md"));
  const written = text.match(FRONT_MATTER)?.[1] ?? "";
  const document = parseDocument(readable(written));
  const field = (key: string): string => String(document.get(key) ?? "");
  const policy = existing(join(dir, "agents", "openai.yaml"));
  const restrictions = [
    USER_ONLY.test(written) && "its SKILL.md sets disable-model-invocation",
    document.has("paths") && "its SKILL.md offers it only for certain paths",
    policy && NOT_IMPLICIT.test(textOf(policy)) && "its agents/openai.yaml turns allow_implicit_invocation off",
  ];
  return {
    folder: basename(dir),
    name: field("name") || basename(dir),
    description: field("description"),
    text,
    restriction: restrictions.find((reason) => typeof reason === "string"),
    flaw: flawsOfSkill(dir)[0]?.message,
  };
}

export function flawsOfSkill(dir: string): FoundFlaw[] {
  const path = join(dir, "SKILL.md");
  const text = textOf(path);
  const found = (flaw: SkillFlaw, message: string, line = 1): FoundFlaw => ({ flaw, file: shown(path), line, message });
  const match = text.match(FRONT_MATTER);
  if (!match) {
    return [found("no front matter", 'it has no front matter. Begin it with "---", a name, a description and "---"')];
  }
  const written = match[1] ?? "";
  const lineAt = (source: string, offset: number): number => 1 + source.slice(0, offset).split("\n").length;
  const flaws: FoundFlaw[] = [];
  const hidden = written.search(USER_ONLY);
  if (hidden >= 0)
    flaws.push(found("user only", "only a user may invoke it. Remove this line", lineAt(written, hidden)));

  const source = readable(written);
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

function readable(frontMatter: string): string {
  if (parseDocument(frontMatter).errors.length === 0) return frontMatter;
  return frontMatter.replace(VALUE_WITH_COLON, (_, key, value) => `${key}: ${JSON.stringify(value)}`);
}

function textOf(path: string): string {
  return new TextDecoder().decode(readFileSync(path)).replaceAll("\r\n", "\n");
}
