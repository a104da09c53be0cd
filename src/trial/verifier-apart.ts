import type { Sandbox } from "../guest/sandbox.ts";
import type { Snapshot } from "../guest/snapshot.ts";
import type { ParamsOf } from "../harbor/protocol.ts";
import { offerServers } from "./agent-servers.ts";
import { noteLimits } from "./limits.ts";
import { openTrialSandbox, type TrialSandbox } from "./sandbox.ts";
import type { VerifierInputs } from "./verifier-inputs.ts";

/** Gives each of a trial's verifiers a fresh sandbox, which the agent's processes cannot reach. */
export class VerifierApart {
  /** The latest verifier's. It stays for the cleanup, unless another step begins. */
  current: TrialSandbox | undefined;
  readonly #main: TrialSandbox;
  readonly #agent: Sandbox;
  readonly #params: ParamsOf<"start">;
  readonly #closed = new AbortController();
  #verifying = new AbortController();
  #setup: Snapshot | undefined;
  #next: Promise<TrialSandbox> | undefined;
  #stopping: Promise<unknown>[] = [];

  /** Undefined where the task runs as its author wrote it, or no daemon runs. */
  static of(main: TrialSandbox, params: ParamsOf<"start">): VerifierApart | undefined {
    const { sharedVerifier, needs } = main.context.task;
    const { sandbox, hasRuntime } = main.started;
    const asWritten = sharedVerifier || needs.ownImage || needs.compose || needs.verifierImage;
    return sandbox && hasRuntime && !asWritten ? new VerifierApart(main, sandbox, params) : undefined;
  }

  private constructor(main: TrialSandbox, agent: Sandbox, params: ParamsOf<"start">) {
    this.#main = main;
    this.#agent = agent;
    this.#params = params;
    this.#startNext();
  }

  /** Runs `begin`, which readies the agent's sandbox for a step. All that came before the first is trusted. */
  async beforeAgent(begin: () => Promise<unknown>): Promise<void> {
    this.#retire();
    const isFirst = this.#setup === undefined;
    this.#setup ??= await this.#agent.snapshot("setup");
    await begin();
    if (isFirst) await this.#agent.mark();
    this.#next = handled(this.#withSetup(this.#startNext()));
  }

  /** Resolves once the next sandbox has started, or failed to. That wait must not count as the verifier's time. */
  async ready(): Promise<void> {
    await this.#next?.catch(() => {});
  }

  async files(): Promise<VerifierInputs["files"]> {
    return { setup: this.#setup ?? [], agent: await this.#agent.snapshot("agent") };
  }

  /** A sandbox with the set-up's files, and a way to the agent's servers. */
  async open(): Promise<TrialSandbox> {
    this.#retire();
    const sandbox = await (this.#next ?? this.#withSetup(this.#startNext()));
    [this.current, this.#next, this.#verifying] = [sandbox, undefined, new AbortController()];
    return sandbox;
  }

  /** After the agent's files are in place, since a socket may lie in one of its folders. */
  async offerServers(): Promise<void> {
    const verifier = this.current?.started.sandbox;
    if (verifier) await offerServers(this.#main.context, this.#agent, verifier, this.#verifying.signal);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    if (this.current) await noteLimits(this.current);
    this.#retire();
    await Promise.all([...this.#stopping, this.#next?.then(stop, () => {})]);
  }

  /** It starts while the scripts and the agent work, so that the verifier need not wait. */
  #startNext(): Promise<TrialSandbox> {
    const { signal } = this.#closed;
    signal.throwIfAborted();
    this.#next ??= handled(openTrialSandbox(this.#main, { ...this.#params, role: "verifier", signal }));
    return this.#next;
  }

  async #withSetup(starting: Promise<TrialSandbox>): Promise<TrialSandbox> {
    const sandbox = await starting;
    try {
      await sandbox.started.sandbox?.restore(this.#setup ?? [], "setup");
    } catch (error) {
      await stop(sandbox);
      throw error;
    }
    return sandbox;
  }

  #retire(): void {
    this.#verifying.abort();
    if (this.current) this.#stopping.push(handled(stop(this.current)));
    this.current = undefined;
  }
}

async function stop({ started }: TrialSandbox): Promise<void> {
  await started.sandbox?.stop();
}

/** Its failure is met later, by whoever awaits it. */
function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
