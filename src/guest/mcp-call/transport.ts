import { isJSONRPCResponse, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import { type Message, messageReader } from "../messages.ts";
import type { ServerProcess } from "./server-process.ts";

/** The SDK's own class cuts a result off at 10 MB, starts a server twice, and drops its exit code. */
interface StdioTransport extends Transport {
  /** By these two the SDK knows stdio, where a server that ignores the newest handshake is an old one. */
  pid: number | undefined;
  stderr: null;
}

const QUOTED_CHARACTERS = 300;
const PARSE_ERROR = -32700;

export function transportTo({ child, ended, addToLog, close }: ServerProcess): StdioTransport {
  // The SDK drops an answer that it cannot read, and its request would wait for ever.
  const receive = (message: Message): void => {
    const { id, method } = message;
    if (method !== undefined || (id !== undefined && isJSONRPCResponse(message))) {
      transport.onmessage?.(message as JSONRPCMessage);
    } else if (typeof id === "string" || typeof id === "number") {
      const error = { code: PARSE_ERROR, message: `The answer is not valid JSON-RPC: ${quoted(message)}` };
      transport.onmessage?.({ jsonrpc: "2.0", id, error });
    } else {
      // It fails no request, since many servers answer a notification with such an error.
      addToLog(`${quoted(message)}\n`);
    }
  };
  const transport: StdioTransport = {
    pid: child.pid,
    stderr: null,
    async start() {
      const read = messageReader(receive, (line) => addToLog(`${line}\n`));
      child.stdout.on("data", read);
      // A server that could not start has ended already, and the SDK must first make its request.
      void ended.then(() => setImmediate(() => transport.onclose?.()));
    },
    async send(message) {
      child.stdin.write(`${JSON.stringify(message)}\n`);
    },
    close,
  };
  return transport;
}

/** The start of what a server sent, for an error. */
export function quoted(value: unknown): string {
  const json = JSON.stringify(value);
  return json.length > QUOTED_CHARACTERS ? `${json.slice(0, QUOTED_CHARACTERS)}…` : json;
}
