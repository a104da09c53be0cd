import { randomBytes, randomInt } from "node:crypto";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import { z } from "zod";

export const hex = (length) => randomBytes(length).toString("hex").slice(0, length);
export const numericId = () => randomInt(1e8, 2e9);
export const now = () => new Date().toISOString();

export function alphanumeric(length) {
  return randomBytes(length * 2)
    .toString("base64")
    .replace(/[^a-z0-9]/gi, "")
    .slice(0, length);
}

/** The value, or an error that a stand-in answers with 404. */
export function found(value) {
  if (value === undefined) throw Object.assign(new Error("Not Found"), { status: 404 });
  return value;
}

/** Lets a request through only with one of these Authorization headers. */
export function authorize(headers, refusal) {
  return (request, response, next) =>
    headers.includes(request.headers.authorization) ? next() : response.status(401).json(refusal);
}

/** Mounts routes given as {"GET /path": (parameters, body) => JSON}. No JSON is a 204. */
export function mount(router, routes) {
  for (const [route, handle] of Object.entries(routes)) {
    const [method, path] = route.split(" ");
    router[method.toLowerCase()](path, (request, response) => {
      const result = handle({ ...request.query, ...request.params }, request.body);
      return result === undefined ? response.status(204).end() : response.json(result);
    });
  }
  return router;
}

export const text = (value) => ({ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) });

/**
 * Serves tools given as {name: [shape, call]}, and resources as {template: read}, in both of MCP's eras.
 * A call returns a tool's whole result, or a value to send as JSON text.
 */
export function mcpHandler(name, tools, resources = {}) {
  const create = () => {
    const server = new McpServer({ name, version: "1.0.0" });
    for (const [tool, [shape, call]] of Object.entries(tools)) {
      server.registerTool(tool, { description: tool, inputSchema: z.object(shape) }, (input) => {
        const result = call(input);
        return result.content ? result : { content: [text(result)] };
      });
    }
    for (const [template, read] of Object.entries(resources)) {
      server.registerResource(template, new ResourceTemplate(template, { list: undefined }), {}, (uri, values) => ({
        contents: [{ uri: uri.href, mimeType: "application/json", text: JSON.stringify(read(values)) }],
      }));
    }
    return server;
  };
  const handle = toNodeHandler(createMcpHandler(create));
  return (request, response) => handle(request, response, request.body);
}
