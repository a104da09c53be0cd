import type { Problem } from "../base/errors.ts";
import { expand, type Reference, referencesIn } from "../base/references.ts";
import type { App, Project } from "../project/model.ts";
import { MODEL_KEY } from "../secrets/model-providers.ts";
import { SECRET_NAME } from "../secrets/names.ts";
import { cleanToken, isWorthHiding, looksLikeToken } from "../secrets/shape.ts";
import { type Use, usesOfAppCell } from "./uses.ts";

export interface Secret {
  /** Absent if it is not set, or is made anew for each trial. */
  value: string | undefined;
  /** Empty for a model's or a judge's key, which the sandbox needs as it is. */
  apps: string[];
}

export interface VariablePlan {
  secrets: Map<string, Secret>;
  /** Variables that are not set. They stop a run, but not its preview. */
  missing: (Problem & { name: string })[];
  /** Gives ordinary values, and leaves secrets as references. */
  lookUp(reference: Reference): string | undefined;
}

/** Decides which of the variables that a run mentions are secrets, and whose. */
export function planVariables(uses: Use[], apps: App[], env: Record<string, string>): VariablePlan {
  const secrets = new Map<string, Secret>();
  const missing = new Map<string, Problem & { name: string }>();
  const generated = new Set(apps.flatMap((app) => Object.keys(app.settings.server?.tokens ?? {})));
  // Task scripts come last: a secret that an app already owns must not pass to the task's other apps.
  const ordered = [
    ...uses.filter((use) => use.role !== "task script"),
    ...uses.filter((use) => use.role === "task script"),
  ];
  for (const use of ordered) {
    for (const { name, fallback } of referencesIn(use.text)) {
      const given = env[name] ?? fallback;
      if (given === undefined && !generated.has(name) && !missing.has(name)) {
        missing.set(name, {
          ...use.place(),
          name,
          message: `${name} is not set. Add ${name}=... to .env, or export it.`,
        });
      }
      const value = given && cleanToken(given);
      const owners = apps.filter((app) => isOwnSecret(app, name, value)).map((app) => app.name);
      const named = SECRET_NAME.test(name) || (SECRET_NAME.test(use.key) && use.text === `\${${name}}`);
      const harmlessDefault =
        env[name] === undefined && value !== undefined && !isWorthHiding(value) && !generated.has(name);
      if (harmlessDefault || !(named || owners.length > 0 || use.role === "credential header")) continue;
      const known = [...(secrets.get(name)?.apps ?? []), ...owners];
      const alreadyOwned = use.role === "task script" && known.length > 0;
      const forModel = ["verifier", "task script", "app server"].includes(use.role) && MODEL_KEY.test(name);
      secrets.set(name, { value, apps: [...new Set([...known, ...(alreadyOwned || forModel ? [] : use.apps)])] });
    }
  }
  return {
    secrets,
    missing: [...missing.values()],
    lookUp: ({ name, fallback }) => (secrets.has(name) ? undefined : (env[name] ?? fallback)),
  };
}

/** The names of an app's secrets. */
export function secretsOf(app: string, { secrets }: VariablePlan): string[] {
  return [...secrets].filter(([, { apps }]) => apps.includes(app)).map(([name]) => name);
}

/** Tokens written into a cell itself. Every cell counts, used or not, since each one's wrapper is generated. */
export function pastedTokens({ apps }: Project): Problem[] {
  return [...apps.values()].flatMap((app) =>
    [...app.cells.values()]
      .flatMap((cell) => usesOfAppCell({ app, cell }))
      .filter((use) => holdsPastedToken(use, app))
      .map((use) => ({
        ...use.place(),
        message: `${use.key} holds a token itself. Move it to .env, and write \${NAME} here.`,
      })),
  );
}

function isOwnSecret({ settings }: App, name: string, value: string | undefined): boolean {
  const listed = settings.secrets.includes(name) || settings.server?.tokens[name] !== undefined;
  return listed || (value !== undefined && looksLikeToken(value, settings.token_prefixes));
}

function holdsPastedToken({ text, role }: Use, { settings }: App): boolean {
  const literal = expand(text, ({ fallback }) => ` ${fallback ?? ""} `);
  if (role === "credential header" && isWorthHiding(literal.replace(/^\s*(Bearer|Basic|Token)\b/i, "").trim()))
    return true;
  return literal.split(/[^\w.-]+/).some((word) => looksLikeToken(word, settings.token_prefixes));
}
