/** A model provider with a public endpoint that needs a key. Harbor knows more, and checks those itself. */
interface ModelProvider {
  /** Any one of these will do. */
  keys: string[];
  /** Variables that send its requests elsewhere. */
  urlVariables: string[];
  origin: string;
}

const usual = (prefix: string, origin: string): ModelProvider => ({
  keys: [`${prefix}_API_KEY`],
  urlVariables: [`${prefix}_BASE_URL`, `${prefix}_API_BASE`],
  origin,
});

export const MODEL_PROVIDERS: Map<string, ModelProvider> = new Map(
  Object.entries({
    anthropic: usual("ANTHROPIC", "https://api.anthropic.com"),
    deepseek: usual("DEEPSEEK", "https://api.deepseek.com"),
    gemini: {
      keys: ["GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
      urlVariables: ["GOOGLE_BASE_URL", "GEMINI_API_BASE"],
      origin: "https://generativelanguage.googleapis.com",
    },
    groq: usual("GROQ", "https://api.groq.com"),
    mistral: usual("MISTRAL", "https://api.mistral.ai"),
    openai: usual("OPENAI", "https://api.openai.com"),
    openrouter: usual("OPENROUTER", "https://openrouter.ai"),
    xai: { ...usual("XAI", "https://api.x.ai"), urlVariables: ["XAI_BASE_URL"] },
  }),
);

/** Providers of which only the prefix of their variables is known here. */
const OTHER_PROVIDERS = ["azure", "together", "fireworks", "ollama", "litellm", "hosted_vllm", "lm_studio"];
const PREFIX = [...MODEL_PROVIDERS.keys(), ...OTHER_PROVIDERS].join("|").toUpperCase();
/** A match is not guarded as an app's secret, so GOOGLE_, which apps use too, is left out. */
export const MODEL_KEY = new RegExp(`^(${PREFIX})_\\w*(KEY|TOKEN)$`);
const MODEL_URL = new RegExp(`^(${PREFIX}|GOOGLE)_\\w*(BASE_URL|API_BASE)$`);

/** The model servers that a verifier with these variables calls as judges. */
export function judgeUrls(variables: Record<string, string>): string[] {
  // Any other address may be that of a server in the sandbox, and must not open the same port of this machine.
  const named = namedUrls(variables);
  const isSet = (name: string): boolean => Boolean(variables[name]);
  const usual = [...MODEL_PROVIDERS.values()].filter(
    ({ keys, urlVariables }) => keys.some(isSet) && !urlVariables.some(isSet),
  );
  return [...named.map(([, url]) => url), ...usual.map(({ origin }) => origin)];
}

/** The servers for which a variable of this name holds the key. Empty if it is no model's key, or they are not known. */
export function urlsOfKey(name: string, variables: Record<string, string>): string[] {
  const prefixOf = (variable: string): string | undefined => variable.split("_")[0];
  const provider = [...MODEL_PROVIDERS.values()].find(({ keys }) =>
    keys.some((key) => key === name || (MODEL_KEY.test(name) && prefixOf(key) === prefixOf(name))),
  );
  if (provider === undefined && !(MODEL_KEY.test(name) && name.endsWith("_API_KEY"))) return [];
  const prefixes = (provider?.keys ?? [name]).map(prefixOf);
  const named = namedUrls(variables).filter(([variable]) => prefixes.includes(prefixOf(variable)));
  return [...named.map(([, url]) => url), ...(provider ? [provider.origin] : [])];
}

function namedUrls(variables: Record<string, string>): [name: string, url: string][] {
  return Object.entries(variables).filter(([name, url]) => MODEL_URL.test(name) && URL.canParse(url));
}
