import ipaddr from "ipaddr.js";

/** Azure's platform address is the one metadata service that lies in public space. */
const METADATA = ["168.63.129.16"];
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  if (parsed.kind() === "ipv4") return parsed.range() === "unicast" && !METADATA.includes(parsed.toString());
  if (parsed.match(NAT64)) return isPublicAddress(parsed.toByteArray().slice(12).join("."));
  return parsed.range() === "unicast" && parsed.match(GLOBAL_IPV6);
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || (ipaddr.isValid(host) && ipaddr.process(host).range() === "loopback");
}

/** A wildcard, or a range as wide as `0.0.0.0/0`, takes in private hosts without naming them. */
export function canNamePrivate(pattern: string): boolean {
  if (!ipaddr.isValidCIDR(pattern)) return !pattern.startsWith("*.");
  const [base, bits] = ipaddr.parseCIDR(pattern);
  return bits >= 7 && !isPublicAddress(base.toString());
}
