const partsOf = ({ contents = [] }) => contents.flatMap(({ parts }) => parts ?? []);

/** Google's Gemini API, as gemini-cli speaks it. The path names the model, and says whether the reply is a stream. */
export const gemini = {
  path: /\/models\/[^/]+:(generateContent|streamGenerateContent|countTokens)$/,
  model: (path) => path.match(/\/models\/([^/]+):/)[1],
  streams: (path) => path.endsWith(":streamGenerateContent"),
  /** Counting is free, and is no turn. */
  free: (path, text) => path.endsWith(":countTokens") && { totalTokens: Math.ceil(text.length / 4) },
  tools: (body) => (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
  results: (body) =>
    partsOf(body)
      .flatMap(({ functionResponse }) => functionResponse ?? [])
      // gemini-cli puts the tool's name before the id that it was given.
      .map(({ id, response }) => [id.replace(/^.*__/, ""), response.output ?? response.error]),

  call({ shell, skill, delegate, mcp, tool, input, read }) {
    if (read) return { name: "read_mcp_resource", args: { uri: `${mcp}:${read}` } };
    if (delegate) return { name: "invoke_agent", args: { agent_name: "generalist", prompt: delegate } };
    if (shell) return { name: "run_shell_command", args: { command: shell } };
    return skill ? { name: "activate_skill", args: { name: skill } } : { name: `mcp_${mcp}_${tool}`, args: input };
  },

  // Each chunk has the counts so far, so only the last is whole.
  events: (reply) => [
    chunkOf(reply, [{ text: "Thinking.", thought: true }], {
      promptTokenCount: reply.usage.input,
      totalTokenCount: reply.usage.input,
    }),
    gemini.whole(reply),
  ],

  whole(reply) {
    const { id, call, text, tools, usage } = reply;
    // A subagent of gemini-cli ends by a call, and not by a message.
    const called = call ?? (tools?.includes("complete_task") && { name: "complete_task", args: endingOf(text) });
    const part = called ? { functionCall: { id, ...called }, thoughtSignature: "bWFkZSB1cA==" } : { text };
    return chunkOf(reply, [part], tokensOf(usage), "STOP");
  },

  failure: (code, { message }) => ({ error: { code, message, status: STATUSES[code] ?? "UNKNOWN" } }),
};

const STATUSES = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  500: "INTERNAL",
  503: "UNAVAILABLE",
};

const endingOf = (text) => ({ result: { response: text } });

const chunkOf = ({ serial, model }, parts, usageMetadata, finishReason) => ({
  candidates: [{ content: { role: "model", parts }, finishReason, index: 0 }],
  usageMetadata,
  modelVersion: model,
  responseId: `response_${serial}`,
});

/** The prompt's count includes what was cached, but the candidates' count leaves out the thoughts. */
const tokensOf = ({ input, cached, output, reasoning }) => ({
  promptTokenCount: input,
  cachedContentTokenCount: cached,
  candidatesTokenCount: output - reasoning,
  thoughtsTokenCount: reasoning,
  totalTokenCount: input + output,
  promptTokensDetails: [{ modality: "TEXT", tokenCount: input }],
});
