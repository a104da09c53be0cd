import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { RefusalRule } from "../project/app-schema.ts";
import type { RequestEvent } from "../record/evidence.ts";
import { toBytes } from "../secrets/forms.ts";

/** A refusal is short, so only the start of a body is searched. */
export const SEARCHED_BYTES = 64 * 1024;

/** Looks at one request and its answer as they stream past, and marks the event of a refused one. */
export interface RefusalWatch {
  sent(chunk: Buffer): void;
  /** Returns a reader for the decoded body, where the body can still decide. */
  answered(answer: Pick<IncomingMessage, "statusCode" | "headers">): BodyReader | undefined;
}

export type BodyReader = (chunk: Buffer) => void;

/** The first rule that fits wins. `refused` has the trial's refused requests by their hash, to tell a retry by. */
export function watchForRefusal(
  rules: RefusalRule[],
  url: string,
  event: RequestEvent,
  refused: Map<string, RequestEvent>,
): RefusalWatch {
  const hash = createHash("sha256").update(JSON.stringify([event.phase, event.method, event.host, url]));
  return {
    sent: (chunk) => void hash.update(chunk),
    answered({ statusCode: status = 0, headers }): BodyReader | undefined {
      const key = hash.copy().digest("hex");
      delete refused.get(key)?.not_retried;
      const mark = ({ means, hint }: RefusalRule): void => {
        Object.assign(event, { refusal: means, hint, not_retried: true });
        refused.set(key, event);
      };
      if (status === 402) event.refusal = "quota";
      if (status === 429 || (status === 403 && "retry-after" in headers)) event.refusal = "rate limit";

      const fitting = rules.filter(
        (rule) =>
          rule.status.includes(status) &&
          Object.entries(rule.headers).every(([name, value]) => headers[name.toLowerCase()] === value),
      );
      const certain = fitting.find(({ body }) => body === undefined);
      if (certain !== undefined) mark(certain);
      const open = certain === undefined ? fitting : fitting.slice(0, fitting.indexOf(certain));
      return open.length > 0 ? searchBody(open, mark) : undefined;
    },
  };
}

/** Keeps only enough of the body to find a text that spans two chunks. */
function searchBody(rules: RefusalRule[], found: (rule: RefusalRule) => void): BodyReader {
  let open = rules.map((rule) => ({ rule, text: toBytes(rule.body ?? "") }));
  const longest = Math.max(...open.map(({ text }) => text.length));
  let left = SEARCHED_BYTES;
  let tail = "";
  return (chunk) => {
    if (left <= 0) return;
    const seen = tail + chunk.toString("latin1", 0, left);
    left -= chunk.length;
    tail = seen.slice(-longest);
    const match = open.find(({ text }) => seen.includes(text));
    if (match === undefined) return;
    found(match.rule);
    open = open.slice(0, open.indexOf(match));
  };
}
