import type { ToolCall } from "../harnesses/log.ts";

export type Json = Record<string, unknown>;
export type Speaker = "system" | "user" | "model";
export type Call = Pick<ToolCall, "name" | "input">;

/** What a model reads. Images, files and encrypted reasoning cost tokens that no text shows: `unseen` counts those. */
export interface Content {
  text: string;
  unseen: number;
}

/** One thing in a request, in whichever API. A `deferred` tool travels to the provider, and stays out of the context. */
export type Piece = Content &
  (
    | { type: "tool"; name: string; deferred: boolean }
    | { type: "text"; speaker: Speaker }
    | { type: "result"; id: string; call: Call }
  );

export type Definition = Extract<Piece, { type: "tool" }>;

// A request comes from the sandbox and an answer from any server, so nothing in either is sure to have its shape.

export function objectOf(value: unknown): Json {
  return typeof value === "object" && value !== null ? (value as Json) : {};
}

export function objectsIn(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(objectOf) : [];
}

export function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** A content is a text, or a list of parts. */
export function partsOf(content: unknown): Json[] {
  return typeof content === "string" ? [{ text: content }] : objectsIn(content);
}

export function contentOf(parts: Json[]): Content {
  const texts = parts.flatMap(({ text }) => (typeof text === "string" ? text : []));
  return { text: texts.join("\n"), unseen: parts.length - texts.length };
}

export function said(role: unknown, parts: Json[]): Piece[] {
  const speaker = role === "system" || role === "developer" ? "system" : role === "user" ? "user" : "model";
  return parts.map((part) => ({ type: "text", speaker, ...contentOf([part]) }));
}

export function defined(name: string, description: unknown, schema: unknown, deferred = false): Piece {
  return { type: "tool", name, deferred, unseen: 0, text: [name, stringOf(description), asText(schema)].join("\n") };
}

/** Pairs each result with the call that it answers. */
export function callBook(): {
  called(id: unknown, name: unknown, input: unknown): Piece[];
  answered(id: unknown, parts: Json[]): Piece;
} {
  const calls = new Map<unknown, Call>();
  return {
    called(id, name, input) {
      calls.set(id, { name: stringOf(name), input: argumentsOf(input) });
      return said("model", [{ text: `${stringOf(name)} ${asText(input)}` }]);
    },
    answered: (id, parts) => ({
      type: "result",
      id: stringOf(id),
      call: calls.get(id) ?? { name: "unknown tool", input: {} },
      ...contentOf(parts),
    }),
  };
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

/** Arguments come as an object, as JSON, or as a script. */
function argumentsOf(input: unknown): Json {
  if (typeof input !== "string") return objectOf(input);
  try {
    return objectOf(JSON.parse(input));
  } catch {
    return { input };
  }
}
