import { clip } from "../meter/exceptions.ts";
import type { ModelCallEvent } from "../record/model-calls.ts";
import { type Json, objectOf, objectsIn, stringOf } from "./pieces.ts";

export type ProviderError = NonNullable<ModelCallEvent["error"]>;

/** The status that each kind of error has when it does not come inside a stream. Any other kind is the server's own. */
const STATUSES: [RegExp, number][] = [
  [/authentication|invalid_api_key/, 401],
  [/billing|insufficient_quota/, 402],
  [/permission/, 403],
  [/not_found/, 404],
  [/rate_limit/, 429],
  [/invalid_|context_length|exceed_context|too_large|image|policy/, 400],
];

/** Reads one answer as it passes, for a fault in any form: a status, an error inside an HTTP 200, or an early end. */
export function createAnswerReader(): {
  event(data: unknown): void;
  errorOf(call: Pick<ModelCallEvent, "status" | "fault" | "complete">): ProviderError | undefined;
} {
  let stated: ProviderError | undefined;
  let finished = false;
  let other = "";
  return {
    event(data) {
      const event = objectOf(data);
      stated ??= statedError(event);
      finished ||= isLast(event);
      other ||= stringOf(typeof data === "string" ? data : (event.message ?? event.detail)).slice(0, 300);
    },
    errorOf({ status, fault, complete }) {
      const words = other.replace(/\s+/g, " ").trim();
      if (status !== null && status >= 400)
        return { status, message: `HTTP ${status} ${stated?.message ?? words}`.trim() };
      if (stated) return { ...stated, message: `HTTP ${status}, with the error ${stated.message}` };
      // The harness follows a redirect, and may hang up on a call that it no longer needs.
      if (finished || (status !== null && status >= 300) || (!complete && fault === null)) return undefined;
      if (status === null) return { status, message: `The provider could not be reached (${fault})` };
      return { status: null, message: `HTTP ${status}, but the answer ${words ? `was "${words}"` : "broke off"}` };
    },
  };
}

function statedError(event: Json): ProviderError | undefined {
  const [choice = {}] = objectsIn(event.choices);
  const response = objectOf(event.response ?? event);
  const failed = event.type === "error" || response.status === "failed" || choice.finish_reason === "error";
  const given = event.error || response.error || choice.error || (failed && event);
  if (!given) return undefined;
  const { code, type, status, message = given, metadata } = objectOf(given);
  const kinds = [code, type, status].filter((kind) => typeof kind === "string" && kind !== "error").join(" ");
  const stated = [code, status].map(Number).find((number) => number >= 400 && number < 600);
  // A router gives the words of the provider behind it apart.
  const words = [kinds, stringOf(message), stringOf(objectOf(metadata).raw)].filter(Boolean).join(": ");
  return {
    status: stated ?? STATUSES.find(([kind]) => kind.test(kinds))?.[1] ?? 500,
    message: clip(words || "that has no message"),
  };
}

/** Whether the model has ended its answer, in any of the APIs. */
function isLast(event: Json): boolean {
  const response = objectOf(event.response ?? event);
  return Boolean(
    event.type === "message_stop" ||
      event.usage ||
      event.stop_reason ||
      objectsIn(event.choices).some(({ finish_reason, message }) => finish_reason ?? message) ||
      /^response\.(completed|incomplete|done)$/.test(stringOf(event.type)) ||
      (event.object === "response" && event.output) ||
      objectsIn(response.candidates).some(({ finishReason }) => finishReason) ||
      objectOf(response.promptFeedback).blockReason,
  );
}
