import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import fg from "fast-glob";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/base/package.ts";
import { jsonSchema, SCHEMAS } from "../../src/project/json-schema.ts";

const SHIPPED = { config: "configs/*.yaml", cell: "apps/*/*/cell.yaml", app: "apps/*/app.yaml" };
const accepts = (name, yaml) => new Validator(JSON.parse(jsonSchema(name)), "7").validate(parse(yaml)).valid;

/** Each key, at any depth, with its schema. */
function keysOf(schema) {
  const below = [schema.items, schema.additionalProperties, ...Object.values(schema.properties ?? {})];
  return [...Object.entries(schema.properties ?? {}), ...below.flatMap((part) => (part ? keysOf(part) : []))];
}

test.each(Object.keys(SCHEMAS))("schemas/%s.schema.json is current (`npm run schemas` writes it)", async (name) => {
  await expect(jsonSchema(name)).toMatchFileSnapshot(packagePath(`schemas/${name}.schema.json`));
});

test.each(Object.keys(SCHEMAS))("every key of a %s has a description, and a place in docs/config.md", (name) => {
  const keys = keysOf(JSON.parse(jsonSchema(name)));
  const reference = readFileSync(packagePath("docs/config.md"), "utf8");
  expect(keys.length).toBeGreaterThan(10);
  expect(keys.filter(([, schema]) => !schema.description).map(([key]) => key)).toEqual([]);
  expect(keys.map(([key]) => key).filter((key) => !new RegExp(`[\`.]${key}\``).test(reference))).toEqual([]);
});

test.each(Object.entries(SHIPPED))("an editor accepts every shipped %s", (name, glob) => {
  const files = fg.sync(glob, { cwd: packagePath() });
  expect(files.length).toBeGreaterThan(3);
  expect(files.filter((file) => !accepts(name, readFileSync(packagePath(file), "utf8")))).toEqual([]);
});

test.each([
  ["config", "tasks: [tasks/a, {path: tasks/b}]", true],
  ["app", "server: node serve.js", true],
  ["cell", "# nothing yet", true],
  ["cell", "setup_env: {N: 3, ON: true}", true],
  ["config", "n_atempts: 2", false],
  ["config", "n_attempts: many", false],
  ["cell", "kind: mpc", false],
  ["app", "install: {npm: [unpinned]}", false],
])("an editor's verdict on a %s with `%s` is %s", (name, yaml, valid) => {
  expect(accepts(name, yaml)).toBe(valid);
});
