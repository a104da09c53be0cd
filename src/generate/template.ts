import { readFileSync } from "node:fs";
import Handlebars from "handlebars";
import { packagePath } from "../base/package.ts";
import { quote } from "../base/strings.ts";
import { RUNTIME_DIR } from "../guest/layout.ts";

/** A shell script's template. It passes every value of a user's through `quote`, which keeps it one word of text. */
export function scriptTemplate<Values extends object>(name: string): (values: Values) => string {
  const source = readFileSync(packagePath("src/generate/templates", `${name}.sh.hbs`), "utf8");
  const render = Handlebars.compile(source, { noEscape: true });
  return (values) => render({ ...values, runtime: RUNTIME_DIR }, { helpers: { quote } });
}
