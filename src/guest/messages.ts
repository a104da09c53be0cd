// MCP over stdio: one JSON-RPC message a line. The tap only watches messages, and so does without the SDK.

export interface Message {
  jsonrpc?: "2.0";
  id?: string | number;
  method?: string;
  params?: {
    name?: unknown;
    arguments?: unknown;
    cursor?: unknown;
    requestId?: string | number;
    inputResponses?: unknown;
    requestState?: unknown;
  };
  result?: Result;
  error?: { code?: number; message?: string };
}

export interface Result {
  resultType?: string;
  isError?: boolean;
  content?: Content[];
  structuredContent?: unknown;
  contents?: Content[];
  messages?: { content: Content }[];
  tools?: Tool[];
  resources?: { uri: string }[];
  prompts?: { name: string }[];
  nextCursor?: string;
  capabilities?: { tools?: unknown };
  instructions?: unknown;
}

interface Content {
  text?: string;
}

export interface Tool {
  name: string;
  inputSchema?: unknown;
  outputSchema?: unknown;
}

export interface ToolTotals {
  tools: number;
  schema_bytes: number;
}

/** The code with which a server of the newest revision alone refuses an older client. */
export const UNSUPPORTED_REVISION = -32022;

const NEWLINE = 0x0a;

/** A listener for a stream's chunks. Each byte is scanned and copied once, however long its line. */
export function messageReader(
  onMessage: (message: Message, bytes: number) => void,
  onOtherLine?: (line: Buffer) => void,
): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const line = Buffer.concat([...parts, chunk.subarray(start, end)]);
      parts = [];
      start = end + 1;
      const messages = parseLine(line);
      if (messages.length === 0) onOtherLine?.(line);
      for (const message of messages) onMessage(message, messages.length === 1 ? line.length : sizeOf(message));
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
  };
}

/** A server's instructions enter the context with its schemas. */
export function toolTotals(tools: unknown[], instructions: unknown): ToolTotals {
  const textBytes = typeof instructions === "string" ? Buffer.byteLength(instructions) : 0;
  return { tools: tools.length, schema_bytes: tools.reduce<number>((sum, tool) => sum + sizeOf(tool), textBytes) };
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** A line can be a batch. Servers also print banners, which are no messages. */
export function parseLine(line: Buffer | string): Message[] {
  try {
    return [JSON.parse(line.toString())].flat().filter((item) => typeof item === "object" && item !== null);
  } catch {
    return [];
  }
}
