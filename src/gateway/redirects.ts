import { isIP } from "node:net";
import { isLoopback } from "../base/addresses.ts";
import { parseHostPattern } from "../base/hosts.ts";
import { PROXY_PORT } from "../guest/layout.ts";
import type { Redirects } from "../guest/sandbox.ts";
import { hostsOfApps, neededHosts } from "./policy/rules.ts";
import type { Target, TrialSpec } from "./spec.ts";

/** The names and ports that lead to the gateway, for clients that ignore proxy variables, or that skip the proxy for localhost. */
export function redirectsFor(spec: TrialSpec): Redirects {
  const named = [...hostsOfApps(spec), ...Object.keys(spec.routes)]
    .map(parseHostPattern)
    .filter(({ host }) => /^[\w.-]+$/.test(host) && !isIP(host) && !isLoopback(host));
  const ports = [
    ...named.flatMap(({ port }) => (port === undefined ? [443, 80] : [port])),
    ...localServers(spec).map(({ port }) => port),
  ];
  return {
    names: [...new Set(named.map(({ host }) => host))],
    ports: [...new Set(ports)].filter((port) => port !== PROXY_PORT),
  };
}

/** The servers on the user's machine that the project names with their ports. */
export function localServers(spec: TrialSpec): Target[] {
  return [...neededHosts(spec), ...Object.keys(spec.routes), ...spec.namedHosts]
    .map(parseHostPattern)
    .flatMap(({ host, port }) => (isLoopback(host) && port !== undefined ? [{ host, port }] : []));
}
