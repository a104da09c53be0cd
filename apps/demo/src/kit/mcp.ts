import type { IncomingMessage, ServerResponse } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { type Operation, schemaOf } from "./operation.ts";
import type { Service } from "./service.ts";

// By default the SDK would set up Ajv again for each request.
const jsonSchemaValidator = new CfWorkerJsonSchemaValidator();

/** Answers one MCP request. There are no sessions, so each request has a server of its own. */
export async function answerMcp(service: Service, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { name, description, operations } = service.api;
  // The SDK's higher-level McpServer would refuse bad input itself, and leave those calls out of the log.
  const server = new Server(
    { name, version: "1.0.0" },
    { capabilities: { tools: {} }, instructions: description, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: Object.entries(operations).map(toTool) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const { status, body } = service.perform("mcp", params.name, params.arguments ?? {});
    return { content: [{ type: "text", text: JSON.stringify(body) }], isError: status !== 200 };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.on("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

function toTool([name, operation]: [string, Operation]): Tool {
  return {
    name,
    description: operation.description,
    inputSchema: schemaOf(operation),
    annotations: { readOnlyHint: operation.method === "GET" },
  };
}
