// MCP over stdio: one JSON-RPC message a line. The SDK is left out because it would double a program's start-up.

export interface Message {
  id?: string | number;
  method?: string;
  params?: { name?: unknown; cursor?: unknown; requestId?: string | number };
  result?: Result;
  error?: { code?: number; message?: string };
}

export interface Result {
  isError?: boolean;
  content?: { type: string; text?: string }[];
  structuredContent?: unknown;
  tools?: { name: string }[];
  nextCursor?: string;
}

export interface ToolTotals {
  tools: number;
  schema_bytes: number;
}

const NEWLINE = 0x0a;

/** A listener for a stream's chunks. Each byte is scanned and copied once, however long its line. */
export function messageReader(onMessage: (message: Message, bytes: number) => void): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const line = Buffer.concat([...parts, chunk.subarray(start, end)]);
      parts = [];
      start = end + 1;
      const messages = parseLine(line);
      for (const message of messages) onMessage(message, messages.length === 1 ? line.length : sizeOf(message));
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
  };
}

export function toolTotals(tools: unknown[]): ToolTotals {
  return { tools: tools.length, schema_bytes: tools.reduce<number>((sum, tool) => sum + sizeOf(tool), 0) };
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** A line can be a batch. Servers also print banners, which are no messages. */
function parseLine(line: Buffer): Message[] {
  try {
    return [JSON.parse(line.toString())].flat().filter((item) => typeof item === "object" && item !== null);
  } catch {
    return [];
  }
}
