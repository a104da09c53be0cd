// Harbor ignores a key that it does not know, so a typo would open the network or lift a time limit in silence.
import { distance } from "fastest-levenshtein";
import type { Problem } from "../base/errors.ts";
import type { ParsedFile } from "./document.ts";
import type { KeyPath } from "./model.ts";
import { problemAt } from "./validate.ts";

/** A table's keys, each with those of the table, or list of tables, that it holds. Null is a value, or free-form. */
interface Keys {
  [key: string]: Keys | null;
}

const values = (names: string): Keys => Object.fromEntries(names.split(" ").map((name) => [name, null]));
const network = values("network_mode allowed_hosts");
const agent = { ...network, ...values("timeout_sec user") };
const artifacts = values("source destination exclude service");
const healthcheck = values("command interval_sec timeout_sec start_period_sec start_interval_sec retries");
const environment = {
  ...network,
  ...values("build_timeout_sec docker_image os env skills_dir workdir allow_internet"),
  ...values("cpus memory_mb storage_mb gpus gpu_types"),
  tpu: values("type topology"),
  mcp_servers: values("name transport url command args headers"),
  healthcheck,
};
const verifier = {
  ...agent,
  ...values("env environment_mode"),
  environment,
  collect: values("command service timeout_sec user"),
};

/** The fields of Harbor's TaskConfig. A test holds them equal to the installed Harbor's. */
export const HARBOR_TASK_KEYS: Keys = {
  ...values("schema_version metadata source multi_step_reward_strategy"),
  task: { ...values("name version description keywords"), authors: values("name email") },
  agent,
  verifier,
  environment,
  solution: values("env"),
  steps: { ...values("name min_reward"), agent, verifier, healthcheck, artifacts },
  artifacts,
};

/** Older names that Harbor still reads, by the field that they fill. */
export const OLDER_NAMES: Record<string, string> = {
  version: "schema_version",
  memory: "memory_mb",
  storage: "storage_mb",
};

const NETWORK_LIMIT = { home: "[environment]", strays: ["", "steps", "agent", "verifier"] };
/** The keys that limit the agent: where each belongs, and the tables in which it may be put by mistake. "" is the top. */
const LIMITS: Record<string, { home: string; strays: string[] }> = {
  network_mode: NETWORK_LIMIT,
  allowed_hosts: NETWORK_LIMIT,
  allow_internet: NETWORK_LIMIT,
  timeout_sec: { home: "[agent] or [verifier]", strays: ["", "steps"] },
};

/**
 * The keys that Harbor would ignore, and that were surely meant as one that it reads. Other unknown keys are fine.
 * The user cannot correct a downloaded task, so only a lost limit counts against one.
 */
export function nearMisses({ data, source }: ParsedFile, downloaded: boolean): Problem[] {
  const visit = (value: unknown, keys: Keys, path: KeyPath): Problem[] => {
    if (Array.isArray(value)) return value.flatMap((item, index) => visit(item, keys, [...path, index]));
    return Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) => {
      if (Object.hasOwn(keys, key)) return keys[key] ? visit(inner, keys[key], [...path, key]) : [];
      const miss = correct(key, Object.keys(keys), path.findLast((part) => typeof part === "string") ?? "");
      if (!miss || (downloaded && !LIMITS[miss.meant])) return [];
      return [problemAt(source, [...path, key], `unknown key "${key}", which Harbor would ignore. ${miss.fix}`)];
    });
  };
  return visit(data, { ...HARBOR_TASK_KEYS, connector_evals: null }, []);
}

function correct(key: string, known: string[], table: string): { meant: string; fix: string } | undefined {
  if (known.some((name) => OLDER_NAMES[key] === name)) return undefined;
  const meant = nearest(key, known);
  if (meant) return { meant, fix: `Did you mean "${meant}"?` };
  const stray = nearest(
    key,
    Object.keys(LIMITS).filter((name) => LIMITS[name]?.strays.includes(table)),
  );
  return stray === undefined ? undefined : { meant: stray, fix: `Put "${stray}" under ${LIMITS[stray]?.home}.` };
}

const UNIT = /(?<=.{3})(s|ms|secs?|seconds|mins?|minutes|mb|gb|mode)$/;

/** A name that differs in case, punctuation or unit, by two swapped letters, or by one letter: two, if it is long. */
function nearest(key: string, names: string[]): string | undefined {
  const letters = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");
  const sorted = (name: string): string => [...name].sort().join("");
  const ours = letters(key);
  const gap = (name: string): number => {
    const theirs = letters(name);
    if (ours === theirs) return 0;
    if (ours.replace(UNIT, "") === theirs.replace(UNIT, "")) return 0.5;
    const allowed = theirs.length >= 8 || sorted(ours) === sorted(theirs) ? 2 : theirs.length >= 3 ? 1 : 0;
    return distance(ours, theirs) <= allowed ? distance(ours, theirs) : Number.POSITIVE_INFINITY;
  };
  return names.filter((name) => Number.isFinite(gap(name))).sort((a, b) => gap(a) - gap(b))[0];
}
