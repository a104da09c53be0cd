import { appendFileSync, existsSync } from "node:fs";
import type { CallEvent } from "../../meter/evidence.ts";
import { AGENT_PHASE_FILE, CALLS_FILE } from "../layout.ts";
import { type Message, messageReader, toolTotals } from "../messages.ts";
import type { OpenCall, Watchdog } from "./watchdog.ts";

type Settle = (response: Message, bytes: number) => void;
type Listener = (chunk: Buffer) => void;

const NO_ANSWER: Message = { error: {} };
const MAX_TOOL_NAME = 200;

/** Pairs the requests that the agent makes with their responses, and appends an event for each. */
export function createRecorder(
  origin: { app: string; server: string },
  watchdog: Watchdog,
): { fromClient: Listener; fromServer: Listener } {
  const pending = new Map<Message["id"], Settle>();
  let listing: { at: number; pages: unknown[][] } = { at: Date.now(), pages: [] };

  function settle(id: Message["id"], response: Message, bytes: number): void {
    pending.get(id)?.(response, bytes);
    pending.delete(id);
  }

  function beginCall({ params }: Message, bytes_in: number): Settle {
    const tool = typeof params?.name === "string" ? params.name.slice(0, MAX_TOOL_NAME) : "";
    const call: OpenCall = { type: "mcp", at: Date.now(), ...origin, tool, bytes_in, bytes_out: 0, failed: true };
    const release = watchdog.hold(call);
    return ({ error, result }, bytes_out) => {
      release();
      append({ ...call, ms: Date.now() - call.at, bytes_out, failed: Boolean(error) || result?.isError === true });
    };
  }

  function beginList({ params }: Message): Settle {
    if (!params?.cursor) listing = { at: Date.now(), pages: [] };
    const { at, pages } = listing;
    return ({ result }) => {
      if (!Array.isArray(result?.tools)) return;
      pages.push(result.tools);
      if (!result.nextCursor) append({ type: "tools", at, ...origin, ...toolTotals(pages.flat()) });
    };
  }

  return {
    fromClient: messageReader((request, bytes) => {
      if (request.method === "notifications/cancelled") settle(request.params?.requestId, NO_ANSWER, 0);
      const begin = request.method === "tools/call" ? beginCall : request.method === "tools/list" && beginList;
      if (!begin || request.id === undefined || !existsSync(AGENT_PHASE_FILE)) return;
      settle(request.id, NO_ANSWER, 0);
      pending.set(request.id, begin(request, bytes));
    }),
    // The server's own requests have ids too, from another series.
    fromServer: messageReader((message, bytes) => {
      if (message.method === undefined) settle(message.id, message, bytes);
    }),
  };
}

function append(event: CallEvent): void {
  try {
    appendFileSync(CALLS_FILE, `${JSON.stringify(event)}\n`);
  } catch (error) {
    console.error(`connector-evals: a call was not recorded: ${error}`);
  }
}
