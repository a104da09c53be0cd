import { posix } from "node:path";
import type { FileContent } from "../base/files.ts";
import { jsonSchema, type SchemaName } from "../project/json-schema.ts";

/** The project has its own copies, since the package's path differs from one machine to the next. */
export const SCHEMA_DIR = ".connector-evals";

const PLACES: [SchemaName, RegExp][] = [
  ["config", /^configs\/[^/]+\.yaml$/],
  ["app", /^apps\/[^/]+\/app\.yaml$/],
  ["cell", /^apps\/[^/]+\/[^/]+\/cell\.yaml$/],
];

/** Points each YAML file at its JSON Schema, for completion and checks in an editor, and adds the schemas. */
export function withSchemas(files: FileContent[]): FileContent[] {
  const schemaPath = (name: SchemaName): string => `${SCHEMA_DIR}/${name}.schema.json`;
  const used = new Set<SchemaName>();
  const pointed = files.map((file) => {
    const name = PLACES.find(([, pattern]) => pattern.test(file.path))?.[0];
    if (name === undefined) return file;
    used.add(name);
    const schema = posix.relative(posix.dirname(`/${file.path}`), `/${schemaPath(name)}`);
    const body = String(file.content).replace(/^# yaml-language-server:.*\n/, "");
    return { ...file, content: `# yaml-language-server: $schema=${schema}\n${body}` };
  });
  return [...pointed, ...[...used].map((name) => ({ path: schemaPath(name), content: jsonSchema(name) }))];
}
