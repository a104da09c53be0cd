// The verifier's connections to a server that the agent started. They may speak any protocol, so bytes are compared.
import type { Duplex } from "node:stream";
import { MAX_RECORDED_BYTES } from "./recording.ts";

export interface Conversation {
  /** The server's address. */
  server: string;
  sent: Buffer;
  received: Buffer;
  /** For each piece that the server sent: how much the verifier had sent by then, and where in `received` it ends. */
  turns: [sent: number, received: number][];
  /** How much the verifier had sent when the server hung up, if it did so first. */
  closedAt?: number;
}

export interface ConversationRecorder {
  /** Call it once the two are joined, in the same tick. */
  record(server: string, client: Duplex, upstream: Duplex): void;
  conversations(): Conversation[];
}

/** The longest that a replay waits for a verifier that expects more than the server once said. */
const PATIENCE_MS = 2000;

export function recordConversations(): ConversationRecorder {
  type Growing = Omit<Conversation, "sent" | "received"> & { sent: Buffer[]; received: Buffer[] };
  const all = new Set<Growing>();
  let room = MAX_RECORDED_BYTES;
  return {
    record(server, client, upstream) {
      const conversation: Growing = { server, sent: [], received: [], turns: [] };
      const bytes = { sent: 0, received: 0 };
      const add = (way: "sent" | "received", chunk: Buffer): boolean => {
        if (chunk.length > room) all.delete(conversation);
        if (!all.has(conversation)) return false;
        room -= chunk.length;
        bytes[way] += chunk.length;
        return conversation[way].push(chunk) > 0;
      };
      all.add(conversation);
      client.on("data", (chunk: Buffer) => add("sent", chunk));
      upstream.on("data", (chunk: Buffer) => {
        if (add("received", chunk)) conversation.turns.push([bytes.sent, bytes.received]);
      });
      upstream.once("end", () => {
        if (!client.readableEnded) conversation.closedAt = bytes.sent;
      });
    },
    conversations: () =>
      [...all].map((each) => ({ ...each, sent: Buffer.concat(each.sent), received: Buffer.concat(each.received) })),
  };
}

/**
 * Plays the server's part of the first unused conversation that the client's bytes fit, or else of the last used one.
 * Calls `missed` if there is none.
 */
export function replayConversation(
  recorded: Conversation[],
  used: Set<Conversation>,
  client: Duplex,
  missed: () => void,
): void {
  let fitting = [...recorded.filter((each) => !used.has(each)), ...recorded.filter((each) => used.has(each)).reverse()];
  let heard = 0;
  let said = 0;
  let waiting: NodeJS.Timeout | undefined;
  const miss = (): void => {
    missed();
    client.destroy();
  };
  const answer = (): void => {
    clearTimeout(waiting);
    const [first] = fitting;
    if (first === undefined) return void miss();
    const due = first.turns.findLast(([sent]) => sent <= heard)?.[1] ?? 0;
    const piece = first.received.subarray(said, due);
    fitting = fitting.filter(({ received }) => received.subarray(said, said + piece.length).equals(piece));
    said += piece.length;
    if (piece.length > 0) client.write(piece);
    if (heard === first.sent.length) used.add(first);
    if (first.closedAt !== undefined && first.closedAt <= heard) client.end();
    // Half a request may be a whole other one, to which the real server would have answered.
    else if (heard > 0 && piece.length === 0 && heard < first.sent.length) waiting = setTimeout(miss, PATIENCE_MS);
  };
  client.on("data", (chunk: Buffer) => {
    fitting = fitting.filter(({ sent }) => sent.subarray(heard, heard + chunk.length).equals(chunk));
    heard += chunk.length;
    answer();
  });
  client.once("end", () => {
    if (waiting !== undefined && said === 0) missed();
    client.end();
  });
  client.once("close", () => clearTimeout(waiting)).on("error", () => {});
  // Some servers speak first.
  answer();
}
