import { setTimeout as sleep } from "node:timers/promises";
import type { TrialGateway } from "../gateway/gateway.ts";
import type { ParamsOf } from "../harbor/protocol.ts";
import { readGrading } from "../harbor/verifier.ts";
import { verifierRefusal } from "../meter/app-faults.ts";
import { scoreOf } from "../meter/reward.ts";
import { verifierEnding } from "../meter/verifier-ending.ts";
import type { RequestEvent } from "../record/evidence.ts";
import type { TrialError } from "../record/record.ts";
import type { TrialContext } from "./context.ts";
import { meterApps } from "./meter-apps.ts";

/** The seconds before each retry, by whether time can mend the error. */
const WAITS = { passing: [1, 5], lasting: [0] };

/** Starts the warning about a retry. */
export const RAN_AGAIN = "The verifier ran again after an error.";

/** Starts a verifier again after an error, while the app still has the trial's data. */
export class VerifierRetries {
  readonly #context: TrialContext;
  readonly #gateway: TrialGateway | undefined;
  /** Positions in the gateway's log. */
  readonly #outdated = new Set<number>();
  #start = { at: 0, requests: 0 };
  #retries = 0;

  constructor(context: TrialContext, gateway: TrialGateway | undefined) {
    this.#context = context;
    this.#gateway = gateway;
  }

  noteStart({ agent_raised }: ParamsOf<"verifierBegins">): void {
    this.#context.met.begin(agent_raised);
    this.#start = { at: Date.now(), requests: this.#gateway?.requests().length ?? 0 };
  }

  /** Resolves, after the wait, to whether the verifier is to start again. */
  async again(ending: ParamsOf<"verifierAgain">, signal: AbortSignal): Promise<boolean> {
    const { services, stop, observed, warnings } = this.#context;
    const requests = this.#gateway?.requests();
    const own = (event: RequestEvent, at: number): boolean => at >= this.#start.requests && event.phase === "verifier";
    const error = this.#errorOf(ending, requests?.filter(own));
    const wait = error && WAITS[error.retryable ? "passing" : "lasting"][this.#retries];
    const ended = AbortSignal.any([signal, services.interrupt, stop.cancel]);
    if (
      error === undefined ||
      wait === undefined ||
      !(await sleep(wait * 1000, true, { signal: ended }).catch(() => false))
    ) {
      this.#retries = 0;
      return false;
    }
    if (this.#retries++ === 0) warnings.push(`${RAN_AGAIN} ${error.message}`);
    for (const [at, event] of requests?.entries() ?? []) if (own(event, at)) this.#outdated.add(at);
    observed.verifierTimedOut = undefined;
    return true;
  }

  /** The trial's requests, less those of the starts that were not the last: their faults say nothing of the verdict. */
  requests(): RequestEvent[] | undefined {
    return this.#gateway?.requests().filter((_, at) => !this.#outdated.has(at));
  }

  #errorOf(ending: ParamsOf<"verifierAgain">, requests: RequestEvent[] | undefined): TrialError | undefined {
    const step = { ...ending, dir: this.#context.dir };
    const timedOut = ending.exception_info?.exception_type === "VerifierTimeoutError";
    const seconds = (Date.now() - this.#start.at) / 1000;
    const { error } = verifierEnding({ ...step, ...readGrading(step), timedOut, seconds, requests });
    const passed = (scoreOf(ending.verifier_result?.rewards) ?? 0) >= 1;
    return (passed ? undefined : verifierRefusal({ requests }, meterApps(this.#context))) ?? error;
  }
}
