import { mapValues } from "./collections.ts";

export interface Reference {
  name: string;
  fallback: string | undefined;
}

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Every `${NAME}` and `${NAME:-default}` in a text. */
export function referencesIn(text: string): Reference[] {
  return [...text.matchAll(REFERENCE)].map(([, name = "", fallback]) => ({ name, fallback }));
}

/** One pass, so that a value is never read as a reference itself. What `lookUp` does not know is left as `${NAME}`. */
export function expand(text: string, lookUp: (reference: Reference) => string | undefined): string {
  return text.replace(REFERENCE, (_, name: string, fallback?: string) => lookUp({ name, fallback }) ?? `\${${name}}`);
}

export function expandAll(
  variables: Record<string, string>,
  lookUp: (reference: Reference) => string | undefined,
): Record<string, string> {
  return mapValues(variables, (text) => expand(text, lookUp));
}
