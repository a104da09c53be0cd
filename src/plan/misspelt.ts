import type { Problem } from "../base/errors.ts";
import type { Use } from "./uses.ts";

const NESTED = /\$\{\w+:-[^}]*\{/;
const NO_BRACES = /^(\w+ )?\$[A-Z_][A-Z0-9_]*$/;
const OTHER_FORM = /\$\{(?![A-Za-z_]\w*(\}|:-[^}]*\}))/;

/** Values that a shell would fill in, and that would reach a trial as text, or cut short. */
export function misspeltReferences(uses: Use[]): Problem[] {
  return uses.flatMap(({ text, key, role, place }) => {
    // A server's command may be a shell's, which reads the other forms itself.
    const unread = key !== "command" && (NO_BRACES.test(text) || OTHER_FORM.test(text));
    if (role === "harbor" || !(unread || NESTED.test(text))) return [];
    const fix = "Write ${NAME}, or ${NAME:-default} with no braces in the default. If it is text, move it to .env.";
    return { ...place(), message: `${key} names a variable in a form that is not read. ${fix}` };
  });
}
