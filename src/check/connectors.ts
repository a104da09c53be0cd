import { join } from "node:path";
import { writeFiles } from "../files.ts";
import type { App, Project, Task } from "../project/model.ts";
import { allServers } from "../project/servers.ts";
import { readTask } from "../project/task.ts";
import { quote } from "../strings.ts";
import type { ConnectorResult } from "./model.ts";
import type { Tried } from "./tried.ts";

const TOOL_MARK = "tool: ";

/** A task that asks nothing, so that its trial is an app's scripts and probes, and a listing of its tools. */
export function probeTask(app: App, { base }: Project, scratch: string): Task {
  const dir = join(scratch, "probes", `${app.name} connectors`);
  const servers = [...app.cells.values()].flatMap(allServers);
  // Only the servers of the trial's own cell exist.
  const listings = [...new Set(servers.map(({ name }) => name))].map(
    (name) => `mcp-call ${quote(name)} --list 2>/dev/null | sed 's/^/${TOOL_MARK}/'\n`,
  );
  writeFiles(dir, [
    { path: "task.toml", content: `version = "1.0"\n\n[connector_evals]\napps = [${JSON.stringify(app.name)}]\n` },
    { path: "instruction.md", content: "List the tools.\n" },
    { path: "solution/solve.sh", content: `#!/usr/bin/env bash\n${listings.join("")}` },
    { path: "tests/test.sh", content: "#!/usr/bin/env bash\necho 1 >/logs/verifier/reward.txt\n" },
  ]);
  return readTask(dir, base, []);
}

export function judgeConnector({ subject, oracle, obstacle }: Tried): ConnectorResult {
  const { app = "", connector = "", servers = [], probe } = subject.job.links[0]?.cell ?? {};
  const unknown = { app, connector, tools: null, schema_bytes: null, latency_ms: null };
  if (oracle === undefined) return { ...unknown, status: "not checked", reason: obstacle ?? "It did not run." };
  const { error, apps, warnings } = oracle.trial;
  if (error) return { ...unknown, status: "failed", reason: error.message };
  const listed = oracle.output.split("\n").filter((line) => line.startsWith(TOOL_MARK));
  const tools = listed.map((line) => line.slice(TOOL_MARK.length));
  if (servers.length === 0 && probe === undefined)
    return { ...unknown, status: "unproven", reason: "It has no probe. Add one, so that an outage is an error." };
  const faults = [...(apps[0]?.tool_count === 0 ? ["Its server has no tools."] : []), ...warnings];
  return {
    ...unknown,
    status: faults.length > 0 ? "failed" : "ok",
    reason: faults.join(" ") || null,
    tools: servers.length + tools.length > 0 ? tools : null,
    schema_bytes: apps[0]?.schema_bytes ?? null,
    latency_ms: oracle.probeMs,
  };
}
