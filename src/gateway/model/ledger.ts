import { setMaxListeners } from "node:events";
import type { ModelCallEvent } from "../../record/model-calls.ts";
import type { CallUsage } from "./usage.ts";
import type { ModelWatcher } from "./watcher.ts";

/** Prices a trial's model calls, books them, and says when no more may leave. */
export interface Accounts {
  /** Resolves once `listPrice` can answer. */
  ready(): Promise<unknown>;
  listPrice(usage: CallUsage, model: string, host: string): number | null;
  /** Why a call may not leave. For a call in the agent's phase, it also ends the agent. */
  refusal(call: ModelCallEvent): string | undefined;
  /** Called as a call leaves, with each new count, and as it ends. */
  book(call: ModelCallEvent): void;
}

const NO_ACCOUNTS: Accounts = { ready: async () => {}, listPrice: () => null, refusal: () => undefined, book() {} };

/** The model calls of one trial. */
export class ModelLedger {
  readonly accounts: Accounts;
  readonly watchers: ModelWatcher[] = [];
  /** Set where a watcher answers every call. Then nothing else, such as a call in another API, reaches the server either. */
  isOffline = false;
  readonly #calls: ModelCallEvent[] = [];
  readonly #open = new Set<Promise<void>>();
  readonly #closing = new AbortController();
  readonly closed: AbortSignal = this.#closing.signal;

  constructor(accounts = NO_ACCOUNTS) {
    this.accounts = accounts;
    setMaxListeners(0, this.closed);
  }

  watch(watcher: ModelWatcher): void {
    this.watchers.push(watcher);
  }

  add(call: ModelCallEvent, ended: Promise<void>): void {
    this.#calls.push(call);
    this.#open.add(ended);
    void ended.then(() => this.#open.delete(ended));
  }

  calls(): ModelCallEvent[] {
    return [...this.#calls];
  }

  /** Resolves when the calls that are now in flight have ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#open);
  }

  /** Gives up the calls that are still in flight. */
  close(): void {
    this.#closing.abort();
  }
}
