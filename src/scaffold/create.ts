import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join, posix } from "node:path";
import { InputError } from "../base/errors.ts";
import type { FileContent } from "../base/files.ts";
import { shown } from "../base/text.ts";
import { jsonSchema, type SchemaName } from "../project/json-schema.ts";

/** What a command adds to a project. Paths start at its root. */
export interface Scaffold {
  files: FileContent[];
  /** What is left for the user to do. */
  todo: string[];
}

export interface Created {
  written: string[];
  /** The user's files that were there already, and are left as they are. */
  untouched: string[];
}

/** The project has its own copies, since the package's path differs from one machine to the next. */
export const SCHEMA_DIR = ".connector-evals";

const SCHEMA_USERS: [SchemaName, RegExp][] = [
  ["config", /^configs\/[^/]+\.yaml$/],
  ["app", /^apps\/[^/]+\/app\.yaml$/],
  ["cell", /^apps\/[^/]+\/[^/]+\/cell\.yaml$/],
  ["suite", /^tasks\/[^/]+\.ya?ml$/],
];

// An app's name is also that of its server and its mcpc session, which allow less than a folder's name does.
const NAME_RULES = {
  app: [/^[A-Za-z0-9][\w-]{0,39}$/, "at most 40 letters, digits, - and _"],
  connector: [/^[A-Za-z0-9][\w.+-]{0,39}$/, "at most 40 letters, digits and _ . + -"],
  task: [/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.+-]{0,59}$/u, "at most 60 letters, digits and _ . + -"],
} as const;

export function createFiles(root: string, files: FileContent[]): Created {
  const created: Created = { written: [], untouched: [] };
  for (const { path, content, executable } of withSchemas(files)) {
    const file = join(root, path);
    if (!isTaken(file)) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content, { flag: "wx", mode: executable ? 0o755 : 0o644 });
      created.written.push(path);
    } else if (!path.startsWith(SCHEMA_DIR)) created.untouched.push(path);
  }
  return created;
}

/** The path for a new app, cell or task. It must be one free folder, so as not to mix with files or follow a link. */
export function requireNewFolder(parent: string, what: keyof typeof NAME_RULES, name: string): string {
  requireName(what, name);
  return requireFree(join(parent, name));
}

/** The path for a new suite: the one that the user chose, or else the first free one that is named like `usual`. */
export function newSuitePath(chosen: string | undefined, usual: string): string {
  if (chosen !== undefined) {
    if (!/\.ya?ml$/.test(chosen)) throw new InputError("--out names a YAML file, such as tasks/shop.yaml.");
    requireName("task", basename(chosen, extname(chosen)));
    return requireFree(chosen);
  }
  let path = usual;
  for (let count = 2; isTaken(path); count++) path = usual.replace(/\.\w+$/, `-${count}$&`);
  return path;
}

export function requireName(what: keyof typeof NAME_RULES, name: string): void {
  const [pattern, rule] = NAME_RULES[what];
  const fix = `Use ${rule}, starting with a letter or digit.`;
  if (!pattern.test(name)) throw new InputError(`${JSON.stringify(name)} cannot name the ${what}. ${fix}`);
}

export function requireFree(path: string): string {
  if (!isTaken(path)) return path;
  throw new InputError([{ file: shown(path), message: "is there already. Edit it, or choose another name." }]);
}

function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Points each YAML file at its JSON Schema, for completion and checks in an editor, and adds the schemas. */
function withSchemas(files: FileContent[]): FileContent[] {
  const schemaPath = (name: SchemaName): string => `${SCHEMA_DIR}/${name}.schema.json`;
  const used = new Set<SchemaName>();
  const pointed = files.map((file) => {
    const name = SCHEMA_USERS.find(([, pattern]) => pattern.test(file.path))?.[0];
    if (name === undefined) return file;
    used.add(name);
    const schema = posix.relative(posix.dirname(`/${file.path}`), `/${schemaPath(name)}`);
    const body = String(file.content).replace(/^# yaml-language-server:.*\n/, "");
    return { ...file, content: `# yaml-language-server: $schema=${schema}\n${body}` };
  });
  return [...pointed, ...[...used].map((name) => ({ path: schemaPath(name), content: jsonSchema(name) }))];
}
