// `{{name}}` stands for a value that a task's set-up printed. `\{{name}}` is that text itself.
import { isJsonObject, type Json } from "./exact-json.ts";

export type Values = Record<string, Json>;

const NAME = String.raw`[A-Za-z_][\w-]*(?:\.[\w-]+)*`;
const PLACEHOLDER = new RegExp(String.raw`(\\?)\{\{ ?(${NAME}) ?\}\}`, "g");
const ONLY_PLACEHOLDER = new RegExp(String.raw`^\{\{ ?(${NAME}) ?\}\}$`);

/** The names in all the texts of a value. */
export function namesIn(value: unknown): string[] {
  if (typeof value === "string")
    return [...value.matchAll(PLACEHOLDER)].flatMap(([, escaped, name = ""]) => (escaped ? [] : name));
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(namesIn) : [];
}

export function isPlaceholder(text: string): boolean {
  return ONLY_PLACEHOLDER.test(text);
}

/** The text, written so that nothing in it is filled. */
export function literal(text: string): string {
  return text.replace(PLACEHOLDER, (found) => `\\${found}`);
}

/** What is put in is never searched for further placeholders. */
export function replacePlaceholders(text: string, replace: (name: string, offset: number) => string): string {
  return text.replace(PLACEHOLDER, (found, escaped, name, offset) =>
    escaped ? found.slice(1) : replace(name, offset),
  );
}

/** Whether a placeholder that follows this start of a jq filter stands inside one of its strings. */
export function isInJqString(before: string): boolean {
  return before.replace(/\\./g, "").split('"').length % 2 === 0;
}

/** Undefined where the set-up printed no such value, or null. */
export function findValue(values: Values, name: string): Json | undefined {
  const step = (holder: Json | undefined, key: string): Json | undefined =>
    typeof holder === "object" &&
    holder !== null &&
    Object.hasOwn(holder, key) &&
    !(Array.isArray(holder) && key === "length")
      ? Reflect.get(holder, key)
      : undefined;
  return name.split(".").reduce(step, values) ?? undefined;
}

export function fillText(text: string, values: Values, encode = (value: string): string => value): string {
  return replacePlaceholders(text, (name) => {
    const value = required(values, name);
    return encode(typeof value === "string" ? value : JSON.stringify(value));
  });
}

/** Fills every text in a value. One that is only a placeholder takes the value's own type, so that 41 stays a number. */
export function fillJson(value: Json, values: Values): Json {
  if (Array.isArray(value)) return value.map((item) => fillJson(item, values));
  if (isJsonObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fillJson(item, values)]));
  if (typeof value !== "string") return value;
  const name = ONLY_PLACEHOLDER.exec(value)?.[1];
  return name === undefined ? fillText(value, values) : required(values, name);
}

function required(values: Values, name: string): Json {
  const value = findValue(values, name);
  if (value === undefined) throw new Error(`The set-up printed no value for {{${name}}}.`);
  return value;
}
