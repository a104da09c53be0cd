import { isIP } from "node:net";
import { hostOfUrl } from "../../base/hosts.ts";
import { GatewayFault } from "../fault.ts";
import type { Target } from "../spec.ts";
import type { Network } from "./network.ts";
import { judgeAddresses, judgeTarget, type PolicyContext } from "./rules.ts";

/** The server that is really connected to. */
export interface Destination extends Target {
  secure: boolean;
  routed: boolean;
  /** The addresses that passed the policy. Empty for a route, and where only the user's proxy can resolve the name. */
  addresses: string[];
  proxy: URL | undefined;
}

/** Finds where a target leads, or throws why it leads nowhere. A name is resolved once, so it cannot change after the check. */
export async function admit(
  context: PolicyContext,
  target: Target,
  secure: boolean,
  network: Network,
): Promise<Destination> {
  const { refusal, route } = judgeTarget(context, target, null);
  if (refusal !== null) throw new GatewayFault("blocked", refusal);
  if (route !== undefined) {
    const server = hostOfUrl(route);
    const https = new URL(route).protocol === "https:";
    return { ...server, secure: https, routed: true, addresses: [], proxy: network.proxyFor(server, https) };
  }
  const proxy = network.proxyFor(target, secure);
  const resolved = isIP(target.host) ? [target.host] : await network.resolve(target.host).catch(() => []);
  const verdict = judgeAddresses(context, target, resolved);
  if (verdict.refusal !== null) throw new GatewayFault("blocked", verdict.refusal);
  if (resolved.length === 0 && proxy === undefined) throw new GatewayFault("dns", `${target.host} does not resolve.`);
  return { ...target, secure, routed: false, addresses: verdict.addresses, proxy };
}

/** Whether a destination that was admitted earlier would still be. */
export function isStillOpen(context: PolicyContext, target: Target, { addresses }: Destination): boolean {
  const { refusal, route } = judgeTarget(context, target, null);
  if (refusal !== null || route !== undefined) return refusal === null;
  const verdict = judgeAddresses(context, target, addresses);
  return verdict.refusal === null && verdict.addresses.length === addresses.length;
}
