// An MCP server on stdio with 200 tools. Each answers with as many bytes as it is asked for.
import { createInterface } from "node:readline";

const tools = Array.from({ length: 200 }, (_, index) => ({
  name: `tool_${index}`,
  description: "Answers with text. ".repeat(20),
  inputSchema: { type: "object" },
}));

const serverInfo = { name: "echo", version: "1" };

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result =
    method === "tools/call"
      ? { content: [{ type: "text", text: "some text ".repeat(params.arguments.bytes / 10) }] }
      : { protocolVersion: "2025-06-18", capabilities: {}, serverInfo, ...(method === "tools/list" && { tools }) };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
