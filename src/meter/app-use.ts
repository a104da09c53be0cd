import { actionsOf } from "../harbor/actions.ts";
import type { AgentWork } from "../harbor/agent-work.ts";
import type { TrialRecord } from "../record/record.ts";
import { tally } from "./calls.ts";
import type { MeterApp } from "./context.ts";
import { findEscapes } from "./escapes.ts";
import type { Events } from "./events.ts";
import { contextOf, directCalls, tappedCalls } from "./tap-calls.ts";
import { trajectoryUse } from "./trajectory-use.ts";

/** What the agent did with each app, from the best evidence there is. */
export function appUseOf(
  events: Events,
  work: AgentWork[],
  apps: MeterApp[],
): Pick<TrialRecord, "evidence" | "apps" | "escapes"> {
  const hasTrajectory = work.some(({ trajectory, log }) => trajectory || log.calls.length > 0);
  const told = trajectoryUse(apps.length > 0 ? actionsOf(work) : [], apps);
  const stray = new Set(events.requests?.flatMap((event) => (event.escape === "unaccounted" ? event.app : [])));
  // An agent that starts its own connector's command past the shim has still used its connector.
  const unshimmed = told.unshimmed.filter(({ app }) => stray.has(app));
  const calls = events.calls
    ? tappedCalls(events.calls, apps).concat(directCalls(events.requests ?? [], apps), unshimmed)
    : told.calls;
  // A glob, as in `cat skills/*/SKILL.md`, reads every skill.
  const wasRead = (skill: string): boolean => told.skillsRead.has(skill) || told.skillsRead.has("*");
  return {
    evidence: events.calls ? "taps" : hasTrajectory ? "trajectory" : "none",
    apps: apps.map((app) => ({
      app: app.name,
      tools: tally(calls.filter((call) => call.app === app.name)),
      ...contextOf(events.calls ?? [], app),
      skill_read: hasTrajectory && app.skills.length > 0 ? app.skills.some(wasRead) : null,
    })),
    escapes: findEscapes(events, told, apps),
  };
}
