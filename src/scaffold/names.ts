import { InputError } from "../base/errors.ts";

// An app's name is also that of its server and its mcpc session, which allow less than a folder's name does.
const RULES = {
  app: [/^[A-Za-z0-9][\w-]{0,39}$/, "at most 40 letters, digits, - and _"],
  connector: [/^[A-Za-z0-9][\w.+-]{0,39}$/, "at most 40 letters, digits and _ . + -"],
  task: [/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.+-]{0,59}$/u, "at most 60 letters, digits and _ . + -"],
} as const;

/** A name becomes one folder, and can lead nowhere else. */
export function requireName(what: keyof typeof RULES, name: string): void {
  const [pattern, rule] = RULES[what];
  if (!pattern.test(name))
    throw new InputError(
      `${JSON.stringify(name)} cannot name the ${what}. Use ${rule}, starting with a letter or digit.`,
    );
}
