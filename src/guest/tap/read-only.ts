import { existsSync } from "node:fs";
import { type Readable, Transform } from "node:stream";
import { AGENT_PHASE_FILE } from "../layout.ts";
import { lineReader, type Message, parseLine } from "../messages.ts";
import { onlyReads, readOnlyRefusal } from "../read-only.ts";

export interface Streams {
  fromClient: Readable;
  fromServer: Readable;
}

const INVALID_REQUEST = -32600;

/** While the agent works, answers in the server's place each request that may write. Scripts may still seed the app. */
export function keepToReads({ fromClient, fromServer }: Streams, tools: string[]): Streams {
  // Whole lines only, so that an answer of ours never lands inside one of the server's.
  const answers = linesWhere(() => true);
  const requests = linesWhere((line) => {
    if (!existsSync(AGENT_PHASE_FILE)) return true;
    const messages = parseLine(line);
    if (messages.length > 0 && messages.every((message) => onlyReads(message, tools))) return true;
    for (const message of messages) {
      const isRequest = message.id !== undefined && message.method !== undefined;
      if (isRequest && !answers.writableEnded) answers.push(`${JSON.stringify(refusalOf(message))}\n`);
    }
    return false;
  });
  return { fromClient: fromClient.pipe(requests), fromServer: fromServer.pipe(answers) };
}

function refusalOf({ id, method, params }: Message): Message {
  const what = method === "tools/call" ? `The tool ${JSON.stringify(params?.name)}` : JSON.stringify(method);
  return { jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message: readOnlyRefusal(what) } };
}

function linesWhere(passes: (line: Buffer) => boolean): Transform {
  const read = lineReader((line) => {
    if (passes(line)) stream.push(Buffer.concat([line, Buffer.from("\n")]));
  });
  const stream = new Transform({
    transform(chunk: Buffer, _, done): void {
      read(chunk);
      done();
    },
  });
  return stream;
}
