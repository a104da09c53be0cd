import { expand } from "../base/references.ts";
import type { ReadOnly } from "../gateway/spec.ts";
import { cellsOf } from "../plan/assign.ts";
import type { Job } from "../plan/plan.ts";
import { allServers } from "../project/servers.ts";
import type { Services } from "./context.ts";

/** What the gateway needs to keep this job's agents to reads. Undefined where they may write. */
export function readOnlySpec(job: Job, { study, plan }: Services): ReadOnly | undefined {
  const tools = study.readOnly?.get(job.arm);
  if (tools === undefined) return undefined;
  const servers = cellsOf(job.appCells).flatMap((cell) => [
    ...allServers(cell).flatMap(({ url, transport }) => (url ? { url, sse: transport === "sse" } : [])),
    ...cell.proxiedUrls.flatMap((url) => [true, false].map((sse) => ({ url, sse }))),
  ]);
  const resolved = servers.map(({ url, sse }) => ({ url: expand(url, plan.variables.lookUp), sse }));
  return { tools, servers: resolved.filter(({ url }) => URL.canParse(url)) };
}
