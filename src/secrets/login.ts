import { parse } from "node:path";
import { isOpaque } from "./opaque.ts";

const WORDS = "token|secret|passw(?:or)?d|(?:api|access|private)[_-]?key|session|cookie|jwt|bearer|auth";
/** As in JSON, YAML, a shell's variables, a header, a form or a .netrc. */
const NAMED_VALUE = new RegExp(`(?:${WORDS})\\\\?["']?[\\s:=]{1,8}\\\\?["']?([\\w.+/=~-]{20,256})`, "gi");
/** What stands before such a word where the value is a place in a list, or part of a link that soon expires. */
const NO_LOGIN = /(page|next|prev|previous|sync|cursor|continuation|pagination|csrf|xsrf|clone|amz-security)[_-]?$/i;
const LOOK_BACK = 16;
const KEY_OR_COOKIES = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\\?\r?[\nn]|# Netscape HTTP Cookie File\r?\n/;
const PASSWORD_IN_URL = /:\/\/[^\s:/?#]{0,100}:([^\s/@]{20,256})@/g;

/**
 * Whether some bytes seem to hold a credential that no list of secrets can know, such as the token that an app gave at
 * a login. `path` is that of their file, which may hold nothing but the value.
 */
export function holdsLogin(content: Buffer, path = ""): boolean {
  const text = `${parse(path).name}=${content.toString("latin1")}`;
  if (KEY_OR_COOKIES.test(text)) return true;
  for (const { 1: value = "", index } of text.matchAll(NAMED_VALUE))
    if (!NO_LOGIN.test(text.slice(Math.max(index - LOOK_BACK, 0), index)) && looksRandom(value)) return true;
  for (const { 1: password = "" } of text.matchAll(PASSWORD_IN_URL)) if (looksRandom(password)) return true;
  return false;
}

/** With its dots, a signed token would be taken for a file's name. */
function looksRandom(value: string): boolean {
  return value.split(".").some((part) => isOpaque(part));
}
