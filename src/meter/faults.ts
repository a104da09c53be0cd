import { CLIENT_HANDSHAKE } from "../gateway/observer/log.ts";
import type { AgentWork } from "../harbor/agent-work.ts";
import type { Phase, RequestEvent } from "../record/evidence.ts";
import type { AppUse, TrialError } from "../record/record.ts";
import type { MeterApp, MeterContext } from "./context.ts";
import { diagnose } from "./diagnose.ts";

interface Signs {
  /** What Harbor's files show. */
  harbor: TrialError | null;
  work: AgentWork[];
  uses: AppUse[];
  /** None for a trial with a full reward, which no request can spoil. */
  requests: RequestEvent[];
}

/** The error that explains a trial best, or else what may have held its agent back. */
export function faultsOf(
  { fault, apps }: MeterContext,
  { harbor, work, uses, requests }: Signs,
): { error: TrialError | null; doubts: string[] } {
  const [turnedAway] = appFaults(requests, "verifier", apps);
  const inVerifier = turnedAway && { ...turnedAway, message: `In the verifier: ${turnedAway.message}` };
  const outages = apps.flatMap(({ name }) => signsOfOutage(requests, name));
  const error = [
    // A harness that crashes as it starts lists no tools either, and its own error says more.
    fault?.cause === "tools missing" && harbor?.cause === "harness" ? harbor : fault,
    // The gateway can say why a verifier failed, where the verifier can only say that it did.
    harbor?.cause === "verifier" ? (inVerifier ?? harbor) : harbor,
    missingTools(work, apps, uses),
    inVerifier,
    appFaults(outages, "agent", apps)[0],
  ].find(Boolean);
  // An agent can bring a 401 or a 429 on itself, and calling its failure an error would inflate the arm.
  const doubts = error
    ? []
    : appFaults(requests, "agent", apps).map(({ message }) => `While the agent worked: ${message}`);
  return { error: error ?? null, doubts };
}

/** What kept an app from answering in one phase. Escapes are left out: turning them away is no fault. */
function appFaults(requests: RequestEvent[], phase: Phase, apps: MeterApp[]): TrialError[] {
  return apps.flatMap(({ name, secrets = [] }) => {
    const own = ownRequests(requests, phase, name);
    return (own.length > 0 ? diagnose(own, { name, secrets }) : undefined) ?? [];
  });
}

/** The requests that show that an app never answered, or went away for good. No agent can bring that on itself. */
function signsOfOutage(requests: RequestEvent[], app: string): RequestEvent[] {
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

/** A harness goes on without a server that is slow or broken. One that came up later and was used is no fault. */
function missingTools(work: AgentWork[], apps: MeterApp[], uses: AppUse[]): TrialError | undefined {
  const missing = work.flatMap((step) => step.log.missingServers);
  for (const app of apps) {
    const server = app.servers.find((name) => missing.includes(name));
    if (server === undefined || uses.some((use) => use.app === app.name && use.tools.length > 0)) continue;
    const message = `The agent began without the tools of MCP server "${server}", which had not connected.`;
    return { cause: "tools missing", message, retryable: true, app: app.name };
  }
  return undefined;
}

function ownRequests(requests: RequestEvent[], phase: Phase, app: string): RequestEvent[] {
  return requests.filter((request) => request.phase === phase && request.app === app && !request.escape);
}
