import { CLIENT_HANDSHAKE } from "../gateway/observer/log.ts";
import type { Phase, RequestEvent } from "../record/evidence.ts";
import type { TrialError } from "../record/record.ts";
import type { MeterApp } from "./context.ts";
import { diagnose } from "./diagnose.ts";

/** Why an app did not answer in one phase. Escapes are left out: turning them away is no fault. */
export function appFaults(requests: RequestEvent[], phase: Phase, apps: MeterApp[]): TrialError[] {
  return apps.flatMap(({ name, secrets = [] }) => {
    const own = ownRequests(requests, phase, name);
    return (own.length > 0 ? diagnose(own, { name, secrets }) : undefined) ?? [];
  });
}

/** The requests that show that an app never answered, or went away for good. No agent can bring that on itself. */
export function signsOfOutage(requests: RequestEvent[], app: string): RequestEvent[] {
  const isGone = ({ fault, status, method }: RequestEvent): boolean =>
    method !== CLIENT_HANDSHAKE && (["refused", "dns", "tls"].includes(fault ?? "") || status === 503);
  const own = ownRequests(requests, "agent", app);
  // One heavy request is enough for a 502 or a 504, so these count only if there was nothing else.
  if (own.every((request) => isGone(request) || [502, 504].includes(request.status ?? 0))) return own;
  const last = own.at(-1);
  // The agent may have made up a host or a port that never had a server.
  const hadServer = ({ host, port, status }: RequestEvent): boolean =>
    host === last?.host && port === last.port && status !== null && status < 500;
  return last !== undefined && isGone(last) && requests.some(hadServer) ? [last] : [];
}

function ownRequests(requests: RequestEvent[], phase: Phase, app: string): RequestEvent[] {
  return requests.filter((request) => request.phase === phase && request.app === app && !request.escape);
}
