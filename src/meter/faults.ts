import { diagnose } from "../gateway/diagnose.ts";
import { CLIENT_HANDSHAKE } from "../gateway/log.ts";
import type { AgentWork } from "../harbor/agent-work.ts";
import type { MeterApp } from "./context.ts";
import type { Phase, RequestEvent } from "./evidence.ts";
import type { AppUse, TrialError } from "./record.ts";

/** What kept an app from answering in one phase. Escapes are left out: turning them away is no fault. */
export function appFaults(requests: RequestEvent[], phase: Phase, apps: MeterApp[]): TrialError[] {
  return apps.flatMap(({ name, secrets = [] }) => {
    const own = ownRequests(requests, phase, name);
    return (own.length > 0 ? diagnose(own, { name, secrets }) : undefined) ?? [];
  });
}

/** An app that was down for every request of its connector. No agent can bring that on itself. */
export function outage(requests: RequestEvent[], apps: MeterApp[]): TrialError | undefined {
  const isDown = ({ fault, status, method }: RequestEvent): boolean =>
    method !== CLIENT_HANDSHAKE &&
    (["refused", "dns", "tls"].includes(fault ?? "") || [502, 503, 504].includes(status ?? 0));
  const down = apps.filter(({ name }) => ownRequests(requests, "agent", name).every(isDown));
  return appFaults(requests, "agent", down)[0];
}

/** A harness goes on without a server that is slow or broken. One that came up later and was used is no fault. */
export function missingTools(work: AgentWork[], apps: MeterApp[], uses: AppUse[]): TrialError | undefined {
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
