const WORDS = "TOKEN|KEY|SECRET|PASSWORD";

/** For what a project hands to an app or an agent, where a word anywhere in the name is enough. */
export const SECRET_NAME = new RegExp(WORDS, "i");

const WHOLE_WORD = new RegExp(`(^|_)(${WORDS}|APIKEY)(_|$)`, "i");
const LAST_WORD = new RegExp(`(${WORDS}|CREDENTIALS?|AUTH|AUTHORIZATION|COOKIE)$`, "i");
const NAMES_A_PLACE = /_(FILE|PATH|DIR|URL|NAME|ID)$/i;
/** As in codex's `env_key = "MY_KEY"` and opencode's `{env:MY_KEY}`. */
const NAMES_A_VARIABLE = /^([A-Z]+(_[A-Z]+)+|\{(env|file):.*\})$/;

const CREDENTIAL_HEADER =
  /^(authorization|cookie)$|(^|[-_])(authorization|authentication|auth|(api|access|auth)?(key|token)|secret|password)$/i;
/** Servers store or show these, so they are no place for a secret, whatever their names end in. */
const NOT_CREDENTIAL = /idempotency|^sec-websocket-|^proxy-|^mcp-param-/i;

export function isCredentialHeader(name: string): boolean {
  return CREDENTIAL_HEADER.test(name) && !NOT_CREDENTIAL.test(name);
}

/** For the user's whole environment, where KEYBOARD and SSH_KEY_PATH hold ordinary text that results must keep. */
export function isSecretVariable(name: string): boolean {
  return WHOLE_WORD.test(name) && !NAMES_A_PLACE.test(name);
}

/** The values, at any depth, of the settings that are named like credentials: `apiKey`, but not `tokenizer`. */
export function credentialsIn(settings: unknown): string[] {
  if (typeof settings !== "object" || settings === null) return [];
  return Object.entries(settings).flatMap(([name, value]) => {
    if (typeof value !== "string") return credentialsIn(value);
    return LAST_WORD.test(name) && !NAMES_A_VARIABLE.test(value) ? [value] : [];
  });
}
