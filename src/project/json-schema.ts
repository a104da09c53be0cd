import { z } from "zod";
import { appSchema } from "./app-schema.ts";
import { cellSchema } from "./cell-schema.ts";
import { configSchema } from "./config-schema.ts";
import { shorthands } from "./fields.ts";
import { suiteSchema } from "./suite-schema.ts";

export const SCHEMAS = { config: configSchema, cell: cellSchema, app: appSchema, suite: suiteSchema };
export type SchemaName = keyof typeof SCHEMAS;

/** What an editor needs to complete and check one kind of file. */
export function jsonSchema(name: SchemaName): string {
  const schema = z.toJSONSchema(SCHEMAS[name], {
    io: "input",
    target: "draft-7",
    override({ zodSchema, jsonSchema: part }) {
      if (shorthands.has(zodSchema)) Object.assign(part, { type: ["string", "object"] });
      if (part.maximum === Number.MAX_SAFE_INTEGER) delete part.maximum;
    },
  });
  // A file with nothing but comments is null.
  return `${JSON.stringify({ title: `connector-evals ${name}`, ...schema, type: ["object", "null"] }, null, 2)}\n`;
}
