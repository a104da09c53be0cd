import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { createProxyServer } from "httpxy";
import { formatHost } from "../base/hosts.ts";
import type { Replacer } from "../secrets/replacer.ts";
import { admit, isStillOpen } from "./admit.ts";
import { swapIn } from "./credentials.ts";
import { faultOf, GatewayFault } from "./fault.ts";
import { isHopHeader } from "./headers.ts";
import { judge } from "./policy.ts";
import { watchForRefusal } from "./refusals.ts";
import { readableEncodings, relay } from "./response.ts";
import { situationOf } from "./situation.ts";
import type { Target } from "./spec.ts";
import type { TrialState } from "./trial-state.ts";

/** Where a request goes, as its connection or its absolute URL says. */
export interface Addressee extends Target {
  secure: boolean;
  tags: string[] | null;
}

/** Sends one request on, if the policy allows, with real values in and out again. It never follows a redirect. */
export async function forward(
  trial: TrialState,
  request: IncomingMessage,
  response: ServerResponse,
  to: Addressee,
): Promise<void> {
  const target = { host: to.host, port: to.port };
  const situation = situationOf(trial, to.tags);
  const verdict = judge(situation, target, to.tags);
  const { event, end } = trial.log.start(situation.phase, target, request.method ?? "", verdict);
  let closed = false;
  // The proxy library and the response's pipeline each add several.
  response.setMaxListeners(20);
  response.once("close", () => {
    closed = true;
    end();
  });

  function fail(error: unknown): void {
    if (closed || response.writableEnded) return;
    const { fault, status, body } = faultOf(error, to.host);
    event.fault = fault;
    if (response.headersSent) response.destroy();
    else response.writeHead(status, { "content-type": "text/plain" }).end(body);
  }

  try {
    if (verdict.refusal !== null) throw new GatewayFault("blocked", verdict.refusal);
    const destination = await admit(situation, target, to.secure, trial.network);
    const check = (): void => {
      if (isStillOpen(situationOf(trial, to.tags), target, destination)) return;
      closed = true;
      response.destroy();
    };
    check();
    if (closed) return;
    trial.checks.add(check);
    response.once("close", () => trial.checks.delete(check));

    for (const name of Object.keys(request.headers).filter(isHopHeader)) delete request.headers[name];
    // Shared front ends pick a site by this header, so the client's own could send a token elsewhere.
    request.headers.host = new URL(`${to.secure ? "https" : "http"}://${formatHost(to.host, to.port)}`).host;
    const filter = verdict.app === null ? undefined : guard(trial, request, to);
    const proxy = createProxyServer({
      target: `${destination.secure ? "https" : "http"}://${formatHost(destination.host, destination.port)}`,
      agent: trial.pool.agentFor(destination),
      selfHandleResponse: true,
    });
    proxy.on("error", fail);
    const rules = trial.spec.apps.find(({ name }) => name === verdict.app)?.refusals ?? [];
    const watch = watchForRefusal(rules, request.url ?? "", event, trial.refused);
    proxy.on("proxyReq", () =>
      request.on("data", (chunk: Buffer) => {
        event.bytes_in += chunk.length;
        watch.sent(chunk);
      }),
    );
    const guarded = trial.spec.secrets.some(({ apps }) => apps.includes(verdict.app ?? ""));
    proxy.on("proxyRes", (answer) => {
      if (answer.statusCode === 401 && guarded && filter === trial.grants.anonymous) event.no_token = true;
      relay(answer, response, event, { filter, readBody: watch.answered(answer) }).catch(fail);
    });
    await proxy.web(request, response);
  } catch (error) {
    fail(error);
  }
}

/** Readies a request to an app, and returns the filter for its response. */
function guard(trial: TrialState, { headers, method }: IncomingMessage, to: Addressee): Replacer {
  keepResponseReadable(headers);
  for (const name of ["forwarded", "x-forwarded-host"]) delete headers[name];
  // TRACE exists to echo the request.
  const sender =
    method === "TRACE" ? undefined : swapIn(headers, to, trial.grants.holders(), situationOf(trial, to.tags));
  return sender?.filter ?? trial.grants.anonymous;
}

function keepResponseReadable(headers: IncomingHttpHeaders): void {
  headers["accept-encoding"] = readableEncodings(String(headers["accept-encoding"] ?? ""));
  // Ranges could fetch a secret in pieces too small to recognize.
  for (const name of ["range", "if-range", "request-range"]) delete headers[name];
}
