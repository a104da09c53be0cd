import type { ModelCallEvent } from "../../record/model-calls.ts";

/** One call of a model, on its way through the gateway. */
export interface ModelCall {
  /** Its entry in the ledger, which is filled in as the call goes on. A watcher may add to it. */
  readonly entry: ModelCallEvent;
  /** The request's JSON, or undefined if it cannot be read. It has been sent on by then. */
  body(): Promise<unknown>;
}

export interface LocalAnswer {
  status: number;
  /** Its Content-Type. */
  type: string;
  body: string;
}

export interface CallWatcher {
  /** Answers in the server's place. The request goes no further, and is in no ledger. */
  answer?(): Promise<LocalAnswer>;
  /** Each event of a stream, each element of a JSON array, or a whole body. One that is no JSON comes as text. */
  event?(data: unknown): void;
  /** Once for each call that was sent on, however it ended. The trial waits for it. */
  ended?(): void | Promise<void>;
}

/** Is told of each model call as it begins. */
export type ModelWatcher = (call: ModelCall) => CallWatcher | undefined;
