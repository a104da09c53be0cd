import { lookup } from "node:dns/promises";
import { isLoopback } from "../../base/addresses.ts";
import { InputError } from "../../base/errors.ts";
import type { Target } from "../spec.ts";
import { covers } from "./rules.ts";

const RESOLVED_FOR_MS = 30_000;

export interface Network {
  resolve(name: string): Promise<string[]>;
  /** The user's own proxy for this server, if any. */
  proxyFor(target: Target, secure: boolean): URL | undefined;
}

/** This machine's resolver and the user's proxy settings. */
export function hostNetwork(env: NodeJS.ProcessEnv): Network {
  const proxies = { http: readProxy(env, "http_proxy"), https: readProxy(env, "https_proxy") };
  const entries = (env.no_proxy || env.NO_PROXY || "").split(/[\s,]+/).filter(Boolean);
  const direct = entries.map((entry) => entry.replace(/^\*?\./, "")).flatMap((entry) => [entry, `*.${entry}`]);
  const resolved = new Map<string, Promise<string[]>>();
  return {
    resolve(name: string): Promise<string[]> {
      const known = resolved.get(name);
      if (known !== undefined) return known;
      const addresses = lookup(name, { all: true }).then((found) => found.map(({ address }) => address));
      const forget = (): boolean => resolved.delete(name);
      addresses.then(() => setTimeout(forget, RESOLVED_FOR_MS).unref(), forget);
      resolved.set(name, addresses);
      return addresses;
    },
    proxyFor(target, secure): URL | undefined {
      const proxy = secure ? proxies.https : proxies.http;
      return !proxy || entries.includes("*") || isLoopback(target.host) || covers(direct, target) ? undefined : proxy;
    },
  };
}

function readProxy(env: NodeJS.ProcessEnv, lowerCase: string): URL | undefined {
  const name = [lowerCase, lowerCase.toUpperCase()].find((candidate) => env[candidate]);
  if (name === undefined) return undefined;
  const value = env[name] ?? "";
  const url = value.includes("://") ? value : `http://${value}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url);
  // The value is left out, since it may hold a password.
  throw new InputError(
    `${name} is not an http:// or https:// proxy. Set it to one, such as http://proxy:8080, or unset it.`,
  );
}
