import { basename } from "node:path";
import type { MeterApp } from "../meter/context.ts";
import { appHosts, cellHosts } from "../plan/hosts.ts";
import { secretsOf } from "../plan/secrets.ts";
import { allServers } from "../project/servers.ts";
import type { TrialKind } from "./context.ts";

export function meterApps({ job, services }: Pick<TrialKind, "job" | "services">): MeterApp[] {
  const { variables } = services.plan;
  return job.appCells.map(({ app, cell }) => ({
    name: app.name,
    kind: cell?.kind ?? "none",
    hosts: appHosts(app, variables.lookUp),
    cellHosts: cellHosts(app, cell, variables.lookUp),
    secrets: secretsOf(app.name, variables),
    commands: app.settings.commands,
    cellCommands: cell?.commands ?? [],
    servers: (cell ? allServers(cell) : []).map((server) => server.name),
    skills: (cell?.skills ?? []).map((skill) => basename(skill)),
  }));
}
