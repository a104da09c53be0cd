import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { ModelCallEvent } from "../../record/model-calls.ts";
import { faultOf } from "../fault.ts";
import type { Observer } from "../observer/observer.ts";
import { type Forwarding, forwardToEnd } from "../transport/forward.ts";
import { createEventReader, keepBody, type RequestBody } from "./bodies.ts";
import type { Accounts, ModelLedger } from "./ledger.ts";
import { at, type CallUsage, createUsageReader } from "./usage.ts";
import type { CallWatcher, LocalAnswer, ModelCall } from "./watcher.ts";

type Start = Pick<ModelCallEvent, "api" | "phase" | "host"> & { path: string };

/** Takes one model call past the budget and its watchers, sends it on, and enters it in the ledger. */
export async function carryModelCall(
  ledger: ModelLedger,
  { path, ...start }: Start,
  request: IncomingMessage,
  response: ServerResponse,
  forwarding: Forwarding,
): Promise<void> {
  const { accounts } = ledger;
  await accounts.ready();
  const entry: ModelCallEvent = {
    ...{ id: randomBytes(4).toString("hex"), at: Date.now(), ms: 0, ...start, model: null },
    ...{ status: null, fault: null, complete: false, tokens: null, cost_usd: null, cost_estimated: false },
  };
  const answerLocally = ({ status, type, body }: LocalAnswer): void =>
    void response.writeHead(status, { "content-type": type }).end(body);
  if (response.destroyed || ledger.closed.aborted) return;
  const refusal = accounts.refusal(entry);
  // The agent is being ended. With an answer, its harness could crash first, and so hide the reason.
  if (refusal !== undefined) return entry.phase === "agent" ? void request.resume() : answerLocally(noPayment(refusal));

  const body = keepBody(request);
  const sent = body.arrived.then(nextTurn);
  const call: ModelCall = { entry, body: () => sent.then(body.json) };
  const watchers = ledger.watchers.flatMap((watch) => watch(call) ?? []);
  for (const observer of forwarding.observers) request.on("data", observer.sent);
  const local = watchers.find(({ answer }) => answer)?.answer?.();
  if (local !== undefined) return answerLocally(await local);

  const reader = readAnswer(entry, path, body, watchers, accounts);
  const observers = [...forwarding.observers, reader];
  const ended = forwardToEnd(request, response, { ...forwarding, observers, signal: ledger.closed })
    .then(
      (complete) => Object.assign(entry, { complete }),
      (error: unknown) => {
        entry.fault = faultOf(error, entry.host).fault;
        forwarding.onError(error);
      },
    )
    .then(async () => {
      await nextTurn();
      reader.end();
      await Promise.allSettled(watchers.map(async (watcher) => watcher.ended?.()));
      accounts.book(entry);
    });
  ledger.add(entry, ended);
  // Booking writes to the disk, which must not keep the request waiting.
  await Promise.race([sent, ended]);
  accounts.book(entry);
  await ended;
}

/** Books each count as it comes, so that it is on the bill before the client can make its next call. */
function readAnswer(
  entry: ModelCallEvent,
  path: string,
  body: RequestBody,
  watchers: CallWatcher[],
  accounts: Accounts,
): Observer & { end(): void } {
  const readUsage = createUsageReader(entry.api);
  const requested = (): string | undefined => {
    const model = /\/models\/([^/:]+):/.exec(path)?.[1] ?? at(body.json(), "model");
    return typeof model === "string" ? model.slice(0, 200) : undefined;
  };
  const listPrice = (usage: CallUsage, model: string | undefined): number | null =>
    model === undefined ? null : accounts.listPrice(usage, model, entry.host);
  const events = createEventReader((data) => {
    const usage = readUsage(data);
    if (usage !== undefined) {
      entry.model = usage.model?.slice(0, 200) ?? requested() ?? null;
      entry.tokens = usage.tokens;
      entry.cost_usd = usage.billed ?? listPrice(usage, usage.model) ?? listPrice(usage, requested());
      entry.cost_estimated = usage.billed === undefined && entry.cost_usd !== null;
      accounts.book(entry);
    }
    for (const watcher of watchers) watcher.event?.(data);
  });
  const unread: Buffer[] = [];
  const read = (): void => unread.splice(0).forEach(events.push);
  return {
    sent() {},
    answered({ statusCode = 502 }): boolean {
      entry.status = statusCode;
      return true;
    },
    received(chunk) {
      // Node sends a chunk on only after this turn, so reading and pricing it here would hold it back.
      if (unread.push(chunk) === 1) setImmediate(read);
    },
    end() {
      read();
      events.end();
      entry.model ??= requested() ?? null;
      entry.ms = Date.now() - entry.at;
    },
  };
}

/** In the form that the clients of all four APIs can show, with a status that none of them tries again. */
function noPayment(refusal: string): LocalAnswer {
  const error = { type: "billing_error", code: 402, message: `connector-evals: ${refusal}` };
  return { status: 402, type: "application/json", body: JSON.stringify({ type: "error", error }) };
}

/** Lets the last bytes of a request or an answer go out before anything parses them. */
function nextTurn(): Promise<void> {
  return new Promise(setImmediate);
}
