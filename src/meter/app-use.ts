import { actionsOf } from "../harbor/actions.ts";
import type { AgentWork } from "../harbor/agent-work.ts";
import type { Events } from "../record/evidence.ts";
import type { TrialRecord } from "../record/record.ts";
import { type ConnectorCall, tally } from "./calls.ts";
import type { MeterApp } from "./context.ts";
import { findBypasses } from "./escapes.ts";
import { directCalls, listedTools, tappedCalls } from "./tap-calls.ts";
import { trajectoryUse } from "./trajectory-use.ts";

/** What the agent did with each app, from the best evidence there is. */
export function appUseOf(
  events: Events,
  work: AgentWork[],
  apps: MeterApp[],
): Pick<TrialRecord, "evidence" | "apps" | "escapes"> {
  const hasTrajectory = work.some(({ trajectory, log }) => trajectory || log.calls.length > 0);
  const { shown, calls, escapes } = readUse(events, work, apps);
  // A glob, as in `cat skills/*/SKILL.md`, reads every skill.
  const wasRead = (skill: string): boolean => shown.skillsRead.has(skill) || shown.skillsRead.has("*");
  return {
    evidence: events.calls ? "taps" : hasTrajectory ? "trajectory" : "none",
    apps: apps.map((app) => ({
      app: app.name,
      tools: tally(calls.filter((call) => call.app === app.name)),
      ...listedTools(events.calls ?? [], app),
      skill_read: hasTrajectory && app.skills.length > 0 ? app.skills.some(wasRead) : null,
    })),
    escapes,
  };
}

/** The calls that `appUseOf` counts, in order. */
export function callsOf(events: Events, work: AgentWork[], apps: MeterApp[]): ConnectorCall[] {
  const start = ({ at = Number.MAX_SAFE_INTEGER }: ConnectorCall): number => at;
  return readUse(events, work, apps).calls.toSorted((a, b) => start(a) - start(b));
}

function readUse(
  events: Events,
  work: AgentWork[],
  apps: MeterApp[],
): { shown: ReturnType<typeof trajectoryUse>; calls: ConnectorCall[]; escapes: TrialRecord["escapes"] } {
  const shown = trajectoryUse(apps.length > 0 ? actionsOf(work) : [], apps);
  const { unshimmed, escapes } = findBypasses(events, shown, apps);
  const calls = events.calls
    ? tappedCalls(events.calls, apps).concat(directCalls(events.requests ?? [], apps), unshimmed)
    : shown.calls;
  return { shown, calls, escapes };
}
