/** The Chat Completions API of OpenRouter and of local servers, as opencode and Reward Kit's judges speak it. */
export const chat = {
  path: "/chat/completions",
  tools: (body) => (body.tools ?? []).map((tool) => tool.function.name),
  results: (body) =>
    body.messages.filter(({ role }) => role === "tool").map(({ tool_call_id, content }) => [tool_call_id, content]),

  call({ shell, skill, delegate, mcp, tool, input, read }) {
    if (read) return { name: "read_mcp_resource", input: { server: mcp, uri: read } };
    if (delegate) return { name: "task", input: { description: "Help", prompt: delegate, subagent_type: "general" } };
    if (shell) return { name: "bash", input: { command: shell } };
    return skill ? { name: "skill", input: { name: skill } } : { name: `${mcp}_${tool}`, input };
  },

  events({ id, call, text, model, usage }) {
    const chunk = { id: `chat_${id}`, object: "chat.completion.chunk", created: 1, model };
    const tool_calls = call && [
      { index: 0, id, type: "function", function: { name: call.name, arguments: JSON.stringify(call.input) } },
    ];
    const finish_reason = call ? "tool_calls" : "stop";
    return [
      { ...chunk, choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls } }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage: tokensOf(usage) },
    ];
  },

  whole: ({ id, text, model, usage }) => ({
    id: `chat_${id}`,
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, message: { role: "assistant", content: text }, finish_reason: "stop" }],
    usage: tokensOf(usage),
  }),
};

const tokensOf = ({ input, cached, output, reasoning, cost }) => ({
  prompt_tokens: input,
  prompt_tokens_details: { cached_tokens: cached },
  completion_tokens: output,
  completion_tokens_details: { reasoning_tokens: reasoning },
  total_tokens: input + output,
  cost,
});
