import type { IncomingMessage, ServerResponse } from "node:http";
import { faultOf, GatewayFault } from "./fault.ts";
import { watchForRefusal } from "./observer/refusals.ts";
import { admit } from "./policy/admit.ts";
import { requireRead } from "./policy/read-only.ts";
import { judgeTarget } from "./policy/rules.ts";
import type { RequestTarget } from "./spec.ts";
import { forward } from "./transport/forward.ts";
import { cleanHeaders } from "./transport/headers.ts";
import { closeOnceBlocked, contextOf, type TrialState } from "./trial-state.ts";

/** Takes one HTTP request through the four steps: policy, credential, transport and observers. */
export async function handleRequest(
  trial: TrialState,
  request: IncomingMessage,
  response: ServerResponse,
  to: RequestTarget,
): Promise<void> {
  const target = { host: to.host, port: to.port };
  const context = contextOf(trial, to.tags);
  const verdict = judgeTarget(context, target, to.tags);
  const entry = trial.log.start(context.phase, target, request.method ?? "", verdict);
  let closed = false;
  response.once("close", () => {
    closed = true;
    entry.end();
  });

  function onError(error: unknown): void {
    if (closed || response.writableEnded) return;
    const { fault, status, body } = faultOf(error, to.host);
    entry.event.fault = fault;
    if (response.headersSent) response.destroy();
    else response.writeHead(status, { "content-type": "text/plain" }).end(body);
  }

  try {
    if (verdict.refusal !== null) throw new GatewayFault("blocked", verdict.refusal);
    const destination = await admit(context, target, to.secure, trial.network);
    closeOnceBlocked(trial, response, to, destination, () => {
      closed = true;
      response.destroy();
    });

    const app = trial.spec.apps.find(({ name }) => name === verdict.app);
    const { readOnly } = trial.spec;
    if (app && readOnly && ["agent", "leftover"].includes(context.phase)) await requireRead(request, target, readOnly);
    cleanHeaders(request.headers, to, app !== undefined);
    const credential = app && (await trial.credentials.authorize(request, to, contextOf(trial, to.tags)));
    if (closed) return;

    const lacksToken = !credential?.swapped && trial.spec.secrets.some(({ apps }) => app && apps.includes(app.name));
    const refusals = watchForRefusal(app?.refusals ?? [], request.url ?? "", entry.event, trial.refused, lacksToken);
    const agent = trial.pool.agentFor(destination);
    const observers = [entry, refusals];
    await forward(request, response, { destination, agent, filter: credential?.filter, observers, onError });
  } catch (error) {
    onError(error);
  }
}
