import type { FileContent } from "../base/files.ts";
import type { Access } from "./access.ts";
import { compact, render } from "./render.ts";

/** Where a cell goes. */
export interface Spot {
  app: string;
  connector: string;
}

export function remoteCell(spot: Spot, { remote }: Access): FileContent[] {
  return cell("mcp", spot, { mcp_servers: [{ name: spot.app, ...remote }] });
}

export function stdioCell(spot: Spot, { stdio, hosts, env }: Access): FileContent[] {
  const server = compact({ name: spot.app, command: stdio?.command, args: stdio?.args });
  return cell("mcp", spot, { mcp_servers: [server], hosts, environment_env: env });
}

/** `more` is for a command that is not the app's own. */
export function cliCell(spot: Spot, command: string, { hosts, env }: Access, more: object = {}): FileContent[] {
  return cell("cli", spot, { ...more, hosts, environment_env: env }, { command });
}

export function mcpcCell(spot: Spot, lender: string, server: string): FileContent[] {
  return cell("mcpc", spot, { kind: "mcpc", servers_from: lender }, { server, session: `@${server}` });
}

export function skillCell(spot: Spot, parent: string, command: string): FileContent[] {
  const skill = spot.app.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const description = `Work with ${spot.app} through the \`${command}\` command. Use it for any task about ${spot.app}.`;
  return cell("skill", spot, { extends: parent }, { command, skill, front: { name: skill, description } }).map(
    (file) => ({ ...file, path: file.path.replace(/SKILL\.md$/, `skills/${skill}/SKILL.md`) }),
  );
}

function cell(template: string, spot: Spot, settings: object, values: object = {}): FileContent[] {
  return render(template, dirOf(spot), { app: spot.app, settings: compact(settings), ...values });
}

export function dirOf({ app, connector }: Spot): string {
  return `apps/${app}/${connector}`;
}
