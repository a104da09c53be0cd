import type { Action } from "../harbor/actions.ts";
import type { ToolCall } from "../harnesses/log.ts";
import type { ConnectorCall } from "./calls.ts";
import { type CommandUse, classifyCommand, type EscapeAttempt } from "./command-use.ts";
import type { MeterApp } from "./context.ts";
import { ShellReader } from "./shell.ts";
import { targetsIn } from "./targets.ts";

/** What a trajectory shows of the apps' use. */
export interface TrajectoryUse {
  calls: ConnectorCall[];
  /** Those of the calls that reached the app, and that no shim can have seen. */
  unshimmed: ConnectorCall[];
  attempts: EscapeAttempt[];
  skillsRead: Set<string>;
}

/** Clients such as curl exit 0 on these, and a pipe hides any exit code. */
const TURNED_AWAY =
  /command not found|curl: \(\d+\)|unauthori[sz]ed|bad credentials|requires authentication|not logged in|(HTTP\S*|"status":) ?"?401/i;
/** How a shell, a package runner and most programs say that a command failed, where `|| true` or a pipe hides its code. */
const COMMAND_FAILED =
  /^((fatal|error):|npm (error|ERR!)|\S*sh: .*: (No such file or directory|Permission denied|not found)$)/im;
const SKILL_FILE = /(?:^|\/)([^/]+)\/SKILL\.md$/;
const ONLY_NAMES_FILES = /^(ls|find|stat|test|\[|echo|wc|file)$/;

export function trajectoryUse(actions: Action[], apps: MeterApp[]): TrajectoryUse {
  const use: TrajectoryUse = { calls: [], unshimmed: [], attempts: [], skillsRead: new Set() };
  const shell = new ShellReader();
  const noteRead = (path: string): void => {
    const skill = path.endsWith("/SKILL.md") ? path.match(SKILL_FILE)?.[1] : undefined;
    if (skill) use.skillsRead.add(skill);
  };
  for (const action of actions) {
    if (action.type === "write") shell.write(action.path, action.text, action.append);
    if (action.type === "read" && !action.call.failed) noteRead(action.path);
    if (action.type === "skill" && !action.call.failed) use.skillsRead.add(action.name);
    if (action.type === "tool") record(use, action.call, classifyTool(action.call.name, action.bare, apps));
    if (action.type === "web") {
      const uses = targetsIn(action.target, apps).map(({ app, host }) => ({ app: app.name, name: host, host }));
      record(
        use,
        action.call,
        uses.map((target) => ({ ...target, escape: "web tool" })),
      );
    }
    if (action.type === "shell") {
      const invocations = shell.read(action.script);
      for (const { program, args } of invocations) if (!ONLY_NAMES_FILES.test(program)) args.forEach(noteRead);
      record(
        use,
        action.call,
        invocations.flatMap((invocation) => classifyCommand(invocation, apps)),
      );
    }
  }
  return use;
}

/** The commands of one tool call share its input, its output and its failure. */
function record(use: TrajectoryUse, { input, output, failed }: ToolCall, uses: CommandUse[]): void {
  if (uses.length === 0) return;
  const share = (text: string): number => Math.round(Buffer.byteLength(text) / uses.length);
  const traffic = { bytes_in: share(JSON.stringify(input)), bytes_out: share(output), ms: null, failed };
  const answered = !failed && !TURNED_AWAY.test(output.slice(0, 500));
  for (const { app, name, escape: way, host, site, idle, unshimmed } of uses) {
    const succeeded = answered && !idle && !(unshimmed && COMMAND_FAILED.test(output));
    if (way) use.attempts.push({ app, way, detail: name, succeeded, host, site, unshimmed });
    else use.calls.push({ app, name, ...traffic });
    if (unshimmed && succeeded) use.unshimmed.push({ app, name, ...traffic });
  }
}

function classifyTool(name: string, bare: boolean, apps: MeterApp[]): CommandUse[] {
  if (bare) return apps.flatMap((app) => (app.kind === "mcp" ? { app: app.name, name } : [])).slice(0, 1);
  // Harnesses differ in how they join a server's name to a tool's, and in which punctuation they keep.
  const plain = (text: string): string => text.replace(/\W/g, "_");
  const matches = apps.flatMap((app) =>
    [...app.servers, app.name].flatMap((server) =>
      [`mcp__${server}__`, `${server}__`, `${server}_`]
        .filter((prefix) => plain(name).startsWith(plain(prefix)))
        .map((prefix) => ({ app, server, prefix })),
    ),
  );
  const [best] = matches.sort((a, b) => b.prefix.length - a.prefix.length);
  if (!best) return [];
  const own = best.app.kind === "mcp" || (best.app.kind === "cli" && best.app.servers.includes(best.server));
  const app = best.app.name;
  return [own ? { app, name: name.slice(best.prefix.length) } : { app, name, escape: "connector" }];
}
