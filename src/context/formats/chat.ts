import { callBook, defined, type Json, objectOf, objectsIn, type Piece, partsOf, said, stringOf } from "../pieces.ts";

/** OpenAI's Chat Completions. */
export function chatPieces(body: Json): Piece[] {
  const { called, answered } = callBook();
  const tools = objectsIn(body.tools).map((tool) => {
    const { name, description, parameters, format } = objectOf(tool.function ?? tool.custom);
    return defined(stringOf(name ?? tool.type), description, parameters ?? format);
  });
  const messages = objectsIn(body.messages).flatMap((message): Piece[] => {
    const parts = partsOf(message.content);
    if (message.role === "tool") return [answered(message.tool_call_id, parts)];
    const reasoning = partsOf(message.reasoning_content ?? message.reasoning ?? message.reasoning_details);
    const calls = objectsIn(message.tool_calls).flatMap((call) => {
      const { name, arguments: args, input } = objectOf(call.function ?? call.custom);
      return called(call.id, name, args ?? input);
    });
    // Whether earlier reasoning enters the context again is up to the server.
    return [...said(message.role, [...parts, ...reasoning.map(() => ({}))]), ...calls];
  });
  return [...tools, ...messages];
}
