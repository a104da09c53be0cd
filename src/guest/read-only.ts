// Which MCP messages only read. The tap and the gateway both ask here.
import type { Message } from "./messages.ts";

const READING = new RegExp(
  `^(${[
    "initialize|server/discover|ping|logging/setLevel|completion/complete|subscriptions/listen",
    "(tools|prompts|resources|resources/templates|tasks)/list",
    "prompts/get|resources/(read|subscribe|unsubscribe)|tasks/(get|result)",
    "notifications/[\\w/]+",
  ].join("|")})$`,
);

/** `tools` are those that only read. An answer to the server's own request has no method. */
export function onlyReads(message: Message, tools: string[]): boolean {
  const { method, params } = message;
  if (method === undefined) return "result" in message || "error" in message;
  if (method === "tools/call") return tools.some((tool) => tool === params?.name);
  return typeof method === "string" && READING.test(method);
}

export function readOnlyRefusal(what: string): string {
  return `${what} is refused: this trial may only read the app.`;
}
