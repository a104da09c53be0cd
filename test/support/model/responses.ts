const offered = (body) => [...(body.tools ?? []), ...body.input.flatMap((item) => item.tools ?? [])];
const namesOf = ({ type, name, tools }) =>
  type === "namespace"
    ? tools.map((tool) => (name === "functions" ? tool.name : `${name}__${tool.name}`))
    : (name ?? type);

/** OpenAI's Responses API, as codex speaks it. With most models it offers one tool, `exec`, that runs JavaScript. */
export const responses = {
  path: "/responses",
  tools: (body) => offered(body).flatMap(namesOf),
  results: (body) =>
    body.input.filter(({ type }) => type?.endsWith("_output")).map((item) => [item.call_id, item.output]),

  call({ shell, skill, delegate, wait, mcp, tool, input, read, script, whole }, { tools }) {
    if (script) return { type: "custom_tool_call", name: "exec", input: script };
    if (delegate || wait) {
      const [name, args] = wait
        ? ["wait_agent", { timeout_ms: 120_000 }]
        : ["spawn_agent", { task_name: "help", message: delegate }];
      return { type: "function_call", namespace: "collaboration", name, arguments: JSON.stringify(args) };
    }
    const cmd = skill ? `cat ~/.agents/skills/${skill}/SKILL.md` : shell;
    const namespace = `mcp__${mcp?.replaceAll("-", "_")}`;
    const ofServer = read
      ? ["read_mcp_resource", { server: mcp, uri: read }]
      : [`${namespace}__${tool?.replaceAll("-", "_")}`, input];
    const [name, args] = cmd ? ["exec_command", { cmd, yield_time_ms: 30_000 }] : ofServer;
    if (tools.includes("exec")) {
      const shown = whole || read ? "JSON.stringify(result)" : "result.output ?? result.content[0].text";
      const code = `const result = await tools.${name}(${JSON.stringify(args)});\ntext(${shown});`;
      return { type: "custom_tool_call", name: "exec", input: `// @exec: {"yield_time_ms": 120000}\n${code}` };
    }
    if (tools.includes(name)) {
      return {
        type: "function_call",
        ...(cmd ? { name } : { namespace, name: tool }),
        arguments: JSON.stringify(args),
      };
    }
    return { type: "tool_search_call", execution: "client", arguments: { query: tool }, finds: true };
  },

  events({ id, call, text, usage }) {
    const item = call
      ? { ...call, call_id: id, status: "completed" }
      : { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text }] };
    const tokens = {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: usage.reasoning },
      total_tokens: usage.input + usage.output,
    };
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id: `resp_${id}`, usage: tokens } },
    ];
  },
};
