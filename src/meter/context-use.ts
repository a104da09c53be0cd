import { type ContextUse, mergeShares } from "../record/context.ts";
import { isAgentCall, type ModelCallEvent } from "../record/model-calls.ts";

/** Where the agent's input tokens went. Undefined unless the requests show it for every call that has a count. */
export function contextUseOf(ledger: ModelCallEvent[]): ContextUse | undefined {
  const counted = ledger.filter((call) => isAgentCall(call) && call.tokens);
  // An agent that is offered no tools gets their results as plain messages, which cannot be told from the rest.
  if (!counted.some(({ acts }) => acts) || counted.some(({ context }) => !context)) return undefined;
  return { turns: counted.length, shares: mergeShares(counted.flatMap(({ context }) => context ?? [])) };
}
