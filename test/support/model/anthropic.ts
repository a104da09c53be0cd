/** Anthropic's Messages API, as claude-code speaks it. */
export const anthropic = {
  path: "/messages",
  tools: (body) => (body.tools ?? []).map(({ name }) => name),
  results: (body) =>
    body.messages
      .flatMap(({ content }) => (Array.isArray(content) ? content : []))
      .filter(({ type }) => type === "tool_result")
      .map(({ tool_use_id, content }) => [tool_use_id, content]),

  call({ shell, skill, delegate, mcp, tool, input, read }, { tools }) {
    if (delegate) return { name: "Agent", input: { description: "Help", prompt: delegate, run_in_background: false } };
    if (shell) return { name: "Bash", input: { command: shell } };
    if (skill) return { name: "Skill", input: { skill } };
    const name = read ? "ReadMcpResourceTool" : `mcp__${mcp}__${tool}`;
    if (tools.includes(name)) return { name, input: read ? { server: mcp, uri: read } : input };
    return { name: "ToolSearch", input: { query: `select:${name}` }, finds: true };
  },

  events({ id, serial, call, text, model, usage }) {
    const tokens = { input_tokens: usage.input - usage.cached, cache_read_input_tokens: usage.cached };
    const message = { id: `msg_${serial}`, type: "message", role: "assistant", model, content: [] };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return [
      { type: "message_start", message: { ...message, usage: { ...tokens, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: call ? "tool_use" : "end_turn" },
        usage: { output_tokens: usage.output },
      },
      { type: "message_stop" },
    ];
  },
};
