import { formsOf } from "../secrets/forms.ts";
import { mask, searchFor } from "../secrets/redactor.ts";
import { createReplacer, type Replacer } from "../secrets/replacer.ts";
import { isWorthHiding, placeholderFor } from "../secrets/shape.ts";
import type { TrialSpec } from "./spec.ts";

export type Role = "agent" | "task";

export interface Grant {
  /** By the secret's name. */
  placeholders: Record<string, string>;
  revoke(): void;
}

export interface Holder extends Grant {
  role: Role;
  /** Turns the real values in a response into this holder's placeholders. */
  filter: Replacer;
}

export interface Grants {
  grant(role: Role): Grant;
  holders(): Holder[];
  /** For a response to a request that had no placeholder in it. */
  anonymous: Replacer;
}

export function createGrants(spec: TrialSpec): Grants {
  const prefixes = spec.apps.flatMap((app) => app.prefixes);
  const search = searchFor({ values: spec.secrets.map(({ value }) => value), prefixes });
  const holders = new Set<Holder>();
  const issued = new Set<string>();

  // A replacement is as long as its match, so a response's Content-Length stays true.
  function filterWith(forms: Map<string, string>): Replacer {
    return createReplacer(search, (match) => {
      const form = forms.get(match);
      if (form !== undefined) return form.padEnd(match.length, "*").slice(0, match.length);
      return issued.has(match) ? match : mask(match);
    });
  }

  function grant(role: Role): Grant {
    const existing = [...holders].find((holder) => role === "agent" && holder.role === role);
    if (existing !== undefined) return existing;
    const placeholders: Record<string, string> = {};
    const forms = new Map<string, string>();
    for (const { name, value } of spec.secrets) {
      // Two variables with one value, as GH_TOKEN and GITHUB_TOKEN often are, stay equal.
      const twin = spec.secrets.find((other) => other.value === value)?.name ?? name;
      const placeholder = placeholders[twin] ?? (isWorthHiding(value) ? placeholderFor(value, prefixes) : value);
      placeholders[name] = placeholder;
      issued.add(placeholder);
      const standIns = formsOf(placeholder);
      for (const [index, form] of formsOf(value).entries())
        if (!forms.has(form)) forms.set(form, standIns[index] ?? "");
    }
    const holder: Holder = { role, placeholders, filter: filterWith(forms), revoke: () => void holders.delete(holder) };
    holders.add(holder);
    return holder;
  }

  return { grant, holders: () => [...holders], anonymous: filterWith(new Map()) };
}
