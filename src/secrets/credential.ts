import { unescape as decode } from "node:querystring";
import { knownTokensIn } from "./known-tokens.ts";
import { isCredentialName, SECRET_NAME } from "./names.ts";
import { isLocation, isOpaque, MIN_OPAQUE_LENGTH } from "./opaque.ts";
import { isWorthHiding } from "./shape.ts";

/** The credential in a URL. The rest of the URL is no secret. */
export interface UrlCredential {
  before: string;
  /** As a server gets it, without the URL's escapes. */
  value: string;
  after: string;
  /** A client sends a login as Basic authentication, in a header. */
  isLogin: boolean;
}

// Not `URL`, which refuses the lists of hosts and the unescaped passwords that database clients accept.
const PASSWORD = /^([\w+.:-]+:\/\/[^\s:/?#]*:)(?!\d+[/?#])([^\s/]+|[^\s@]+)@/;
const USER = /^([\w+.:-]+:\/\/)([^\s:/?#@]+)(:[^\s@]*)?@/;
const PARAMETER = /[?&;#]([\w.-]+)=([^\s&;#]+)/g;
/** In a connection string, JSON or a command's flags; then a login in a URL within a text, or in Go's form for MySQL. */
const PASSWORDS_IN_TEXT = [
  /(?:^|[\s;,{])["']?[\w.-]{0,40}(?:password|passwd|pwd|secret)["']?\s*[=:]\s*["']?([^\s;,"'}]+)/gi,
  /(?:^|\s)--?password\s+["']?([^\s"']+)/gi,
  /:\/\/[^\s:/?#]*:([^\s/@]+)@/g,
  /^[\w.-]+:(\S+)@(?:tcp|unix)\(/g,
];

export function isUrl(text: string): boolean {
  return /^[\w+.:-]+:\/\/\S+$/.test(text);
}

/** The credential of a URL that holds just one. */
export function urlCredential(url: string): UrlCredential | undefined {
  const [only, ...others] = isUrl(url) ? credentialsInUrl(url) : [];
  return only && others.length + tokensIn(only.before + only.after).length === 0 ? only : undefined;
}

/** Whether a value is a credential by one of its names or by its shape. */
export function isCredential(value: string, names: string[]): boolean {
  // GOOGLE_APPLICATION_CREDENTIALS names a file.
  const byName = names.some(isCredentialName) && isWorthHiding(value) && !(value.includes("/") && isLocation(value));
  return byName || credentialsWithin(value).length > 0;
}

/** Whether a longer value has a password among its parts. A placeholder for all of it would break the other parts. */
export function holdsPassword(value: string): boolean {
  return PASSWORDS_IN_TEXT.some((pattern) =>
    [...value.matchAll(pattern)].some(([, password = ""]) => isWorthHiding(password) && !isLocation(password)),
  );
}

/** The credentials inside a value, which a program may print without the rest of it. */
export function credentialsWithin(value: string): string[] {
  const inUrl = (isUrl(value) ? credentialsInUrl(value) : []).flatMap(({ before, value: decoded, after }) => [
    decoded,
    value.slice(before.length, value.length - after.length),
  ]);
  return [...inUrl, ...tokensIn(value)];
}

/** Its password, or else a token in place of its user's name, and the credentials among its parameters. */
function credentialsInUrl(url: string): UrlCredential[] {
  const at = (start: number, written: string, isLogin: boolean): UrlCredential => ({
    before: url.slice(0, start),
    value: decode(written),
    after: url.slice(start + written.length),
    isLogin,
  });
  const [, beforePassword = "", password = ""] = PASSWORD.exec(url) ?? [];
  const [, beforeUser = "", user = ""] = USER.exec(url) ?? [];
  const found: UrlCredential[] = [];
  if (isWorthHiding(password)) found.push(at(beforePassword.length, password, true));
  else if (isOpaque(user)) found.push(at(beforeUser.length, user, true));
  for (const { 0: whole, 1: name = "", 2: written = "", index } of url.matchAll(PARAMETER)) {
    const isPassword = isCredentialName(name) || /password|^pwd$/i.test(name);
    if (
      isPassword ? isWorthHiding(written) : (SECRET_NAME.test(name) || /sig(nature)?$/i.test(name)) && isOpaque(written)
    )
      found.push(at(index + whole.length - written.length, written, false));
  }
  return found;
}

function tokensIn(value: string): string[] {
  // Every known shape has a long run of letters and digits that is no word, which few other values have.
  const isShortOrId = value.length < MIN_OPAQUE_LENGTH || /^[\da-f-]+$/.test(value);
  const runs = isShortOrId ? [] : (value.match(/[A-Za-z\d]{12,}/g) ?? []);
  const mayHoldOne = runs.some((run) => !/^[A-Za-z][a-z]{11,18}$/.test(run));
  return mayHoldOne ? knownTokensIn(value) : [];
}
