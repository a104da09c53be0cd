import type { ModelApi } from "../record/model-calls.ts";
import { anthropicPieces } from "./formats/anthropic.ts";
import { chatPieces } from "./formats/chat.ts";
import { geminiPieces } from "./formats/gemini.ts";
import { responsesPieces } from "./formats/responses.ts";
import { type Definition, type Json, objectOf, type Piece } from "./pieces.ts";

/** What one request gives the model. */
export interface ModelInput {
  pieces: Piece[];
  tools: Definition[];
  /** The provider holds a part of the context, so the request does not show it all. */
  partial: boolean;
  /** The model is free to choose among tools, as it is not when it writes a title or a summary. */
  acts: boolean;
}

const FORMATS: Record<ModelApi, (body: Json) => Piece[]> = {
  anthropic: anthropicPieces,
  chat: chatPieces,
  responses: responsesPieces,
  gemini: geminiPieces,
};

export function readRequest(api: ModelApi, request: unknown): ModelInput {
  const body = objectOf(request);
  const pieces = FORMATS[api](body);
  const tools = pieces.filter((piece) => piece.type === "tool");
  const choice = objectOf(body.tool_choice);
  const isBound = Boolean(choice.name ?? choice.function) || (choice.type ?? body.tool_choice) === "none";
  const stored = [body.previous_response_id, body.conversation, body.prompt, body.cachedContent, body.cached_content];
  return { pieces, tools, partial: pieces.length === 0 || stored.some(Boolean), acts: tools.length > 0 && !isBound };
}
