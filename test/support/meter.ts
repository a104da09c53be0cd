import { bareContext } from "../../src/meter/context.ts";
import { meterTrial } from "../../src/meter/trial.ts";
import { writeTrial } from "./job.ts";
import { tempDir } from "./project.ts";

/** An app with the command `hub`, under a connector of this kind. */
export function app(kind, more = {}) {
  const name = more.name ?? "hub";
  const hosts = [`api.${name}.test`, `mcp.${name}.test`];
  return {
    name,
    kind,
    hosts,
    cellHosts: { cli: hosts, none: [] }[kind] ?? hosts.slice(1),
    commands: [name],
    cellCommands: { cli: [name], mcpc: ["mcpc"] }[kind] ?? [],
    servers: kind === "mcp" ? [name] : [],
    skills: [],
    ...more,
  };
}

export function meterDir(dir, { model = null, ...context } = {}) {
  const label = { task: "task", arm: "arm", agent: "agent", model, connectors: {} };
  return meterTrial(dir, { ...bareContext(label), ...context });
}

/** Writes a trial, with these `calls` and `requests` as its evidence, and meters it. */
export function meter({ calls, requests, ...trial } = {}, context = {}) {
  const files = {
    ...(calls && { "evidence/calls.jsonl": calls }),
    ...(requests && { "evidence/requests.jsonl": requests }),
    ...trial.files,
  };
  return meterDir(writeTrial(tempDir(), { ...trial, files }), context);
}

/** An app's tools, as name to [calls, failures]. */
export const counts = (record, index = 0) =>
  Object.fromEntries(record.apps[index].tools.map((tool) => [tool.name, [tool.calls, tool.failures]]));

const traffic = { at: 1000, ms: 10, bytes_in: 5, bytes_out: 50 };

export const mcpEvent = (tool, more = {}) => ({
  ...traffic,
  type: "mcp",
  app: "hub",
  server: "hub",
  tool,
  failed: false,
  ...more,
});

export function cliEvent(line, more = {}) {
  const [command, ...words] = line.split(" ");
  return { ...traffic, type: "cli", apps: ["hub"], command, words, code: 0, escape: false, ...more };
}

export const request = (more = {}) => ({
  ...traffic,
  phase: "agent",
  host: "api.hub.test",
  port: 443,
  method: "GET",
  status: 200,
  app: "hub",
  fault: null,
  escape: null,
  ...more,
});
