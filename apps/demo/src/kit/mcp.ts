import { type NodeMcpRequestHandler, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, fromJsonSchema, type jsonSchemaValidator, McpServer } from "@modelcontextprotocol/server";
import { schemaOf } from "./operation.ts";
import type { Service } from "./service.ts";

// The service checks input itself, so that a refused call is in its log, with the same words as from the API.
const acceptAll: jsonSchemaValidator = {
  getValidator: () => (input) => ({ valid: true, data: input as never, errorMessage: undefined }),
};

/** Answers MCP requests of every revision. There are no sessions, so each request has a server of its own. */
export function mcpHandler(service: Service): NodeMcpRequestHandler {
  return toNodeHandler(createMcpHandler(() => createServer(service)));
}

function createServer({ api, perform }: Service): McpServer {
  const server = new McpServer(
    { name: api.name, version: "1.0.0" },
    { instructions: api.description, capabilities: { tools: { listChanged: false } }, jsonSchemaValidator: acceptAll },
  );
  for (const [name, operation] of Object.entries(api.operations)) {
    const tool = {
      description: operation.description,
      inputSchema: fromJsonSchema(schemaOf(operation), acceptAll),
      annotations: { readOnlyHint: operation.method === "GET" },
    };
    server.registerTool(name, tool, (input) => {
      const { status, body } = perform("mcp", name, input);
      return { content: [{ type: "text", text: JSON.stringify(body) }], isError: status !== 200 };
    });
  }
  return server;
}
