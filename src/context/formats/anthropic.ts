import { asText, callBook, defined, type Json, objectsIn, type Piece, partsOf, said, stringOf } from "../pieces.ts";

/** Anthropic's Messages. A deferred tool enters the context once a result refers to it. */
export function anthropicPieces(body: Json): Piece[] {
  const { called, answered } = callBook();
  const loaded = new Set<unknown>();
  const read = (role: unknown, block: Json): Piece[] => {
    if (block.type === "tool_use") return called(block.id, block.name, block.input);
    if (block.type === "tool_search_tool_result") {
      const found = objectsIn([block.content]).flatMap(({ tool_references }) => objectsIn(tool_references));
      for (const { tool_name } of found) loaded.add(tool_name);
      return [];
    }
    if (block.type === "server_tool_use") return said(role, [{ text: asText(block.input) }]);
    if (block.type !== "tool_result") return said(role, [block]);
    const parts = partsOf(block.content);
    for (const { tool_name } of parts) loaded.add(tool_name);
    const shown = parts.filter(({ type }) => type !== "tool_reference");
    return [answered(block.tool_use_id, shown)];
  };
  const messages = objectsIn(body.messages).flatMap(({ role, content }) =>
    partsOf(content).flatMap((block) => read(role, block)),
  );
  const tools = objectsIn(body.tools).map(({ name, description, input_schema, defer_loading }) =>
    defined(stringOf(name), description, input_schema, defer_loading === true && !loaded.has(name)),
  );
  return [...tools, ...said("system", partsOf(body.system)), ...messages];
}
