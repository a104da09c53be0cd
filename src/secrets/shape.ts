import { randomInt } from "node:crypto";

const MIN_LENGTH = 8;
const MIN_DISTINCT = 4;
/** What people write where a key is required and not checked. */
const COMMON =
  /^(password\d*|change-?me|undefined|disabled|localhost|placeholder|anything|whatever|required|optional|lm-?studio|x-oauth-basic|12345678(90?)?|(sk-)?(not?|dummy|fake|test|your|api)[-_ ]?(api)?[-_ ]?(key|token|secret|needed|used|set)([-_ ](here|required))?)$/i;
/** The usual passwords of local services. They are also the names of apps, tasks and commands. */
const STOCK = /^(postgres(ql)?|rabbitmq|keycloak|minioadmin|wordpress|clickhouse|development)$/i;

/** After a vendor's prefix: a long alphanumeric run, which names such as `secret_scanning_alerts` lack. */
export const TOKEN_TAIL = "[\\w-]{0,64}?[A-Za-z0-9]{20}[\\w-]{0,256}";
export const MAX_TOKEN_TAIL = 64 + 20 + 256;

export function looksLikeToken(value: string, prefixes: string[]): boolean {
  const tail = new RegExp(`^${TOKEN_TAIL}`);
  return prefixes.some((prefix) => value.startsWith(prefix) && tail.test(value.slice(prefix.length)));
}

/** A token as it was meant, when it was pasted with quotes, spaces or a line end. */
export function cleanToken(value: string): string {
  return value.trim().replace(/^["'“‘]\s*(.*?)\s*["'”’]$/s, "$1");
}

/** Hiding a short or common value would mangle results and protect nothing. */
export function isWorthHiding(value: string): boolean {
  return value.length >= MIN_LENGTH && new Set(value).size >= MIN_DISTINCT && !COMMON.test(value) && !STOCK.test(value);
}

/** A random value with the same prefix, length, separators and alphabet, so that clients that check the shape take it. */
export function placeholderFor(value: string, prefixes: string[]): string {
  const known = prefixes.filter((prefix) => value.startsWith(prefix) && value.length > prefix.length);
  const prefix = known.sort((a, b) => b.length - a.length)[0] ?? "";
  const tail = Buffer.from(value.slice(prefix.length)).toString("latin1");
  const alphabet = alphabetOf(tail);
  return prefix + tail.replace(/[^_.-]/g, () => alphabet.charAt(randomInt(alphabet.length)));
}

function alphabetOf(tail: string): string {
  if (/^\d+$/.test(tail)) return "123456789";
  if (/^[\da-f-]+$/.test(tail)) return "0123456789abcdef";
  return "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
}
