import { MODEL_PROVIDERS } from "../secrets/model-providers.ts";
import type { Variables } from "./model.ts";

/** What the verifier needs to call this model: references to its provider's key and address. */
export function judgeVariables(model: string, env: Variables): Variables {
  const [provider = ""] = model.split("/");
  const prefix = provider.toUpperCase().replace(/_(CHAT|AI)$/, "");
  const known = MODEL_PROVIDERS.get(provider);
  const isSet = (name: string): boolean => name in env;
  const reference = (name: string): string => `\${${name}}`;
  if (known === undefined) {
    const names = ["API_KEY", "API_BASE", "BASE_URL", "API_VERSION"].map((ending) => `${prefix}_${ending}`);
    return Object.fromEntries(names.filter(isSet).map((name) => [name, reference(name)]));
  }
  // A key that is not set is asked for by its usual name.
  const key = `${prefix}_API_KEY`;
  return {
    [key]: reference([key, ...known.keys].find(isSet) ?? key),
    ...Object.fromEntries(known.urlVariables.filter(isSet).map((name) => [name, reference(name)])),
  };
}
