import { lastOfEach } from "../base/collections.ts";
import type { TrialSandbox } from "./sandbox.ts";

/** Notes the limits that a sandbox has reached, for the meter. It is for when the agent or the sandbox ends. */
export async function noteLimits({ context: { observed }, started }: TrialSandbox): Promise<void> {
  const hits = [...(observed.limitsHit ?? []), ...((await started.limitsHit?.()) ?? [])];
  if (hits.length > 0) observed.limitsHit = lastOfEach(hits, ({ resource, byTask }) => `${resource} ${byTask}`);
}
