import { callBook, defined, type Json, objectsIn, type Piece, partsOf, said, stringOf } from "../pieces.ts";

/** OpenAI's Responses. Tools also come as items of the input, and those that a search found are loaded. */
export function responsesPieces(body: Json): Piece[] {
  const { called, answered } = callBook();
  const items = typeof body.input === "string" ? [{ role: "user", content: body.input }] : objectsIn(body.input);
  const input = items.flatMap((item: Json): Piece[] => {
    const type = stringOf(item.type);
    if (item.tools) return toolsOf(item.tools, type === "tool_search_output");
    if (type.endsWith("_output")) return [answered(item.call_id, partsOf(item.output))];
    if (type.endsWith("_call")) {
      return called(item.call_id, nameOf(item, item.namespace), item.arguments ?? item.input ?? item.action);
    }
    return said(item.role, item.encrypted_content ? [item] : partsOf(item.content));
  });
  return [...toolsOf(body.tools, false), ...said("system", partsOf(body.instructions)), ...input];
}

function toolsOf(tools: unknown, found: boolean, namespace?: unknown): Piece[] {
  return objectsIn(tools).flatMap((tool) => {
    const { name, description, parameters, format, defer_loading } = tool;
    if (tool.type !== "namespace") {
      return defined(nameOf(tool, namespace), description, parameters ?? format, defer_loading === true && !found);
    }
    const heading = said("system", [{ text: `${stringOf(name)}: ${stringOf(description)}` }]);
    return [...heading, ...toolsOf(tool.tools, found, name)];
  });
}

function nameOf({ name, type }: Json, namespace: unknown): string {
  return [namespace === "functions" ? "" : stringOf(namespace), stringOf(name ?? type)].filter(Boolean).join("__");
}
