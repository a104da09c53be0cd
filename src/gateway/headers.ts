/** `expect` is here because the gateway has already told the client to go on. */
const HOP_HEADERS = [
  "connection",
  "keep-alive",
  "proxy-connection",
  "proxy-authorization",
  "proxy-authenticate",
  "expect",
  "te",
  "trailer",
  "upgrade",
  "http2-settings",
  "alt-svc",
];

export function isHopHeader(name: string): boolean {
  return HOP_HEADERS.includes(name.toLowerCase());
}
