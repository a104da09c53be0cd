import { resolve } from "node:path";
import { parse as parseToml } from "smol-toml";
import { InputError, messageOf, type Place } from "../base/errors.ts";
import { hashOf } from "../base/files.ts";
import { readText } from "../base/text.ts";
import type { Variables } from "../project/model.ts";
import type { Harness } from "./harness.ts";

type Table = Record<string, unknown>;

const COSTLY_KWARGS = [
  "reasoning_effort",
  "variant",
  "max_turns",
  "max_thinking_tokens",
  "max_budget_usd",
  "fallback_model",
  "web_search",
  "disable_web_search",
];

/** The config's kwargs over the harness's defaults. A `config` that names a file is replaced by what the file says. */
export function withDefaults(kwargs: Table, { native }: Harness, root: string, place: Place): Table {
  const given = { ...kwargs };
  if (typeof given.config === "string") given.config = readConfig(resolve(root, given.config), place);
  return native === undefined ? given : merge({ [native.kwarg]: native.defaults }, given);
}

/** The settings that change cost, by name. */
export function costlySettings(
  { costly, native }: Harness,
  kwargs: Table,
  env: Variables,
  ambient: Variables,
): Variables {
  const own = kwargs[native?.kwarg ?? "config"];
  return {
    ...flatten(pick(ambient, costly.inherited)),
    ...flatten(pick(env, [...costly.env, ...costly.inherited])),
    ...flatten(pick(isTable(own) ? own : {}, costly.native)),
    ...flatten(pick(kwargs, COSTLY_KWARGS)),
  };
}

function readConfig(file: string, place: Place): unknown {
  try {
    return JSON.parse(file.endsWith(".toml") ? JSON.stringify(parseToml(readText(file))) : readText(file));
  } catch (error) {
    const message = `the agent's config cannot be read. Name a .toml or .json file, or write it inline. ${messageOf(error)}`;
    throw new InputError([{ ...place, message }]);
  }
}

function merge(under: Table, over: Table): Table {
  const merged = Object.entries(over).map(([key, value]) => {
    const below = under[key];
    return [key, isTable(below) && isTable(value) ? merge(below, value) : value];
  });
  return { ...under, ...Object.fromEntries(merged) };
}

function pick(table: Table, keys: string[]): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => keys.includes(key)));
}

/** Long values, such as prompts, are hashed. */
function flatten(table: Table, prefix = ""): Variables {
  const entries = Object.entries(table).flatMap(([key, value]) => {
    if (isTable(value)) return Object.entries(flatten(value, `${prefix}${key}.`));
    return [[prefix + key, String(value).length > 80 ? hashOf(String(value)) : String(value)]];
  });
  return Object.fromEntries(entries);
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
