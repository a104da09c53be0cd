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
  const isRefused = (): boolean => {
    if (response.destroyed || ledger.closed.aborted) return true;
    const refusal = accounts.refusal(entry);
    if (refusal === undefined) return false;
    // The agent is being ended. With an answer, its harness could crash first, and so hide the reason.
    if (entry.phase === "agent") request.resume();
    else answerLocally(noPayment(refusal));
    return true;
  };
  if (isRefused()) return;

  const body = keepBody(request);
  const call: ModelCall = { entry, path, body: () => body.arrived.then(nextTurn).then(body.json) };
  const watchers = ledger.watchers.flatMap((watch) => watch(call) ?? []);
  const isHeld = watchers.some(({ answer }) => answer);
  for (const observer of forwarding.observers) request.on("data", observer.sent);
  if (isHeld) {
    await body.arrived;
    for (const watcher of watchers) {
      const local = await watcher.answer?.();
      if (local !== undefined) return answerLocally(local);
    }
    if (isRefused()) return;
  }

  const reader = readAnswer(call, body, watchers, accounts);
  const observers = [...forwarding.observers, reader];
  const held = isHeld ? body.bytes() : undefined;
  const ended = forwardToEnd(request, response, { ...forwarding, observers, held, signal: ledger.closed })
    .then(
      (complete) => Object.assign(entry, { complete }),
      (error: unknown) => {
        entry.fault = faultOf(error, entry.host).fault;
        forwarding.onError(error);
      },
    )
    .then(async () => {
      reader.end();
      await Promise.allSettled(watchers.map(async (watcher) => watcher.ended?.()));
      accounts.book(entry);
    });
  ledger.add(entry, ended);
  accounts.book(entry);
  await ended;
}

/** Books each count as it comes, so that it is on the bill before the client can make its next call. */
function readAnswer(
  { entry, path }: ModelCall,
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
  return {
    sent() {},
    answered({ statusCode = 502, headers }): boolean {
      entry.status = statusCode;
      for (const watcher of watchers) watcher.answered?.(statusCode, headers);
      return true;
    },
    received: events.push,
    end() {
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

/** Lets the last bytes of a request go out before anything parses it. */
function nextTurn(): Promise<void> {
  return new Promise(setImmediate);
}
