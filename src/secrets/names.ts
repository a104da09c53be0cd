const WORDS = "TOKEN|KEY|SECRET|PASSWORD";

/** For what a project hands to an app or an agent, where a word anywhere in the name is enough. */
export const SECRET_NAME = new RegExp(WORDS, "i");

/** These are parts of other words and names too, as in BYPASS and AUTH_URL, so they count only at a name's end. */
const CREDENTIAL_WORDS =
  "PAT|(DB|PG|SSH|SMTP|FTP)?(PASS|PW)|(?<=_)PWD|O?AUTH|BASICAUTH|AUTHORIZATION|BEARER|JWT|COOKIES?|CREDS?|CREDENTIALS?";
const QUALIFIERS = "HEADER|VALUE|STRING|JSON|B64|BASE64|ADMIN|BOT|RO|RW|READ|WRITE|PROD|STAGING|DEV|TEST|CI|OLD|NEW";
const CREDENTIAL_NAME = new RegExp(`PASSWD|PASS_?(PHRASE|CODE)|(^|_)(${CREDENTIAL_WORDS})(_?\\d|_(${QUALIFIERS}))*$`);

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

/** The usual names for credentials, beside those of `SECRET_NAME`. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])|[-.]/g, "_").toUpperCase());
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
