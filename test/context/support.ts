export const INSTRUCTION = "Use the `my-shop` MCP server, and the `pricing` skill.\n";
export const SKILL = {
  folder: "pricing",
  name: "pricing",
  description: "Finds the price of anything in the shop",
  text: "---\nname: pricing\n---\nAlways ask for the price in euros first.\n",
};
export const SERVER = { name: "my-shop", names: ["get_price", "get-order.v2"], instructions: "Prices are in euros." };
export const offer = (more = {}) => ({ app: "shop", instruction: INSTRUCTION, servers: [SERVER], skills: [], ...more });

const schema = { type: "object", properties: { id: { type: "string" } } };

/** One conversation in each API. A step is `[tool, input, result]`. */
export const BODIES = {
  anthropic: ({ system, task, tools, steps }) => ({
    system,
    tools: tools.map(([name, description]) => ({ name, description, input_schema: schema })),
    messages: [
      { role: "user", content: task },
      ...steps.flatMap(([name, input, content], id) => [
        { role: "assistant", content: [{ type: "tool_use", id: `c${id}`, name, input }] },
        { role: "user", content: [{ type: "tool_result", tool_use_id: `c${id}`, content }] },
      ]),
    ],
  }),
  chat: ({ system, task, tools, steps }) => ({
    tools: tools.map(([name, description]) => ({
      type: "function",
      function: { name, description, parameters: schema },
    })),
    messages: [
      { role: "system", content: system },
      { role: "user", content: task },
      ...steps.flatMap(([name, input, content], id) => [
        { role: "assistant", tool_calls: [{ id: `c${id}`, function: { name, arguments: JSON.stringify(input) } }] },
        { role: "tool", tool_call_id: `c${id}`, content },
      ]),
    ],
  }),
  responses: ({ system, task, tools, steps }) => ({
    instructions: system,
    tools: tools.map(([name, description]) => ({ type: "function", name, description, parameters: schema })),
    input: [
      { role: "user", content: task },
      ...steps.flatMap(([name, input, output], id) => [
        { type: "function_call", call_id: `c${id}`, name, arguments: JSON.stringify(input) },
        { type: "function_call_output", call_id: `c${id}`, output },
      ]),
    ],
  }),
  gemini: ({ system, task, tools, steps }) => ({
    systemInstruction: { parts: [{ text: system }] },
    tools: [{ functionDeclarations: tools.map(([name, description]) => ({ name, description, parameters: schema })) }],
    contents: [
      { role: "user", parts: [{ text: task }] },
      ...steps.flatMap(([name, args, output]) => [
        { role: "model", parts: [{ functionCall: { name, args } }] },
        { role: "user", parts: [{ functionResponse: { name, response: { output } } }] },
      ]),
    ],
  }),
};

export const body = (api, more = {}) =>
  BODIES[api]({ system: "You help.", task: `Find a price.\n\n${INSTRUCTION}`, tools: [["bash"]], steps: [], ...more });
