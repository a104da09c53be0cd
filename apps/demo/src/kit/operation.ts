// One description of each operation serves the API, the MCP server and the CLI, so no connector is better documented
// than another. It is plain data, which the CLI can read without loading a schema library.

export interface Parameter {
  type: "string" | "integer";
  description: string;
  enum?: string[];
  minimum?: number;
  minLength?: number;
  /** An MCP client must repeat the value in the header `Mcp-Param-<this name>`. */
  "x-mcp-header"?: string;
}

export interface Operation {
  description: string;
  method: "GET" | "POST" | "PATCH" | "DELETE";
  /** `{name}` stands for that required parameter. The others go in the JSON body, if there is one, or else in the query. */
  path: string;
  required?: Record<string, Parameter>;
  optional?: Record<string, Parameter>;
}

export type Operations = Record<string, Operation>;

export interface Api<Described extends Operations = Operations> {
  name: string;
  description: string;
  /** The API is at api.<domain>, and the MCP server at mcp.<domain>. */
  domain: string;
  operations: Described;
}

export type Handlers<Described extends Operations> = {
  [Name in keyof Described]: (
    input: Values<Described[Name]["required"]> & Partial<Values<Described[Name]["optional"]>>,
  ) => unknown;
};

type InputSchema = {
  type: "object";
  properties: Record<string, Parameter>;
  required: string[];
  additionalProperties: false;
};

type Values<Parameters> = {
  -readonly [Name in keyof Parameters]: Parameters[Name] extends { type: "integer" } ? number : string;
};

export function parametersOf(operation: Operation): Record<string, Parameter> {
  return { ...operation.required, ...operation.optional };
}

export function schemaOf(operation: Operation): InputSchema {
  const required = Object.keys(operation.required ?? {});
  return { type: "object", properties: parametersOf(operation), required, additionalProperties: false };
}

export function hasBody({ method }: Operation): boolean {
  return method === "POST" || method === "PATCH";
}

export function text(description: string): Parameter & { type: "string" } {
  return { type: "string", description, minLength: 1 };
}
