import { asText, callBook, defined, type Json, objectOf, objectsIn, type Piece, said, stringOf } from "../pieces.ts";

/** Google's Gemini, which takes each key in two spellings. A call needs no id, and is then known by its name. */
export function geminiPieces(request: Json): Piece[] {
  const body = objectOf(request.request ?? request);
  const { called, answered } = callBook();
  const tools = objectsIn(body.tools)
    .flatMap((tool) => objectsIn(tool.functionDeclarations ?? tool.function_declarations))
    .map(({ name, description, parameters, parametersJsonSchema, parameters_json_schema }) =>
      defined(stringOf(name), description, parameters ?? parametersJsonSchema ?? parameters_json_schema),
    );
  const read = (role: unknown, part: Json): Piece[] => {
    const call = objectOf(part.functionCall ?? part.function_call);
    const thoughts = part.thoughtSignature ? said(role, [{}]) : [];
    if (call.name) return [...called(call.id ?? call.name, call.name, call.args), ...thoughts];
    const { id, name, response, parts } = objectOf(part.functionResponse ?? part.function_response);
    if (!name) return [...said(role, [part]), ...thoughts];
    const texts = Object.values(objectOf(response)).map((value) => ({ text: asText(value) }));
    return [answered(id ?? name, [...texts, ...objectsIn(parts)])];
  };
  const contents = objectsIn(body.contents).flatMap(({ role = "user", parts }) =>
    objectsIn(parts).flatMap((part) => read(role, part)),
  );
  const system = objectOf(body.systemInstruction ?? body.system_instruction);
  return [...tools, ...said("system", objectsIn(system.parts)), ...contents];
}
