import { existsSync, readFileSync } from "node:fs";
import { fillText, type Values } from "../../base/placeholders.ts";
import { quote } from "../../base/strings.ts";
import { VALUES_FILE } from "../layout.ts";

/** The exit code of a script that could not be given its values. */
export const NO_VALUES = 119;

export function readValues(file = VALUES_FILE): Values {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/** Each of `wanted` is a name, with `:integer` after it where bash does arithmetic on it. */
export function printAssignments(wanted: string[]): void {
  const values = readValues();
  for (const [index, [name, type]] of wanted.map((word) => word.split(":")).entries()) {
    const text = fillText(`{{${name}}}`, values);
    if (type === "integer" && !/^-?\d+$/.test(text))
      throw new Error(`The script computes with {{${name}}}, which is no whole number.`);
    if (text.includes("\0")) throw new Error(`{{${name}}} holds a zero byte, which a shell cannot.`);
    console.log(`ce_value_${index}=${quote(text)}`);
  }
}
