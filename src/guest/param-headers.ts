// The official SDK does this too, but only inside a client of the newest revision that has made the request itself.

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN = /^[!-~]([\t -~]*[!-~])?$/;
const ENCODED = /^=\?base64\?.*\?=$/;

/** The `Mcp-Param-*` headers of a tool call: one for each argument that the tool's schema marks `x-mcp-header`. */
export function paramHeaders(schema: unknown, args: unknown): Record<string, string> {
  if (!isObject(schema) || !isObject(schema.properties) || !isObject(args)) return {};
  const headers: Record<string, string> = {};
  for (const [key, property] of Object.entries(schema.properties)) {
    const [name, value] = [isObject(property) && property["x-mcp-header"], args[key]];
    if (typeof name === "string" && HEADER_NAME.test(name) && ["string", "number", "boolean"].includes(typeof value)) {
      headers[`Mcp-Param-${name}`] = encode(String(value));
    }
    Object.assign(headers, paramHeaders(property, value));
  }
  return headers;
}

function encode(value: string): string {
  return PLAIN.test(value) && !ENCODED.test(value) ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
