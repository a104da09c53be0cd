import { join, relative } from "node:path";
import { InputError } from "../base/errors.ts";
import type { FileContent } from "../base/files.ts";
import { under } from "../base/files.ts";
import { readFolder } from "../base/folder.ts";
import { NONE } from "../plan/arms.ts";
import { cellSchema, type Kind } from "../project/cell-schema.ts";
import { kindInName } from "../project/cells.ts";
import { type App, type Cell, COMMAND_LINE } from "../project/model.ts";
import { validate } from "../project/validate.ts";
import { type Access, type AccessFlags, readAccess } from "./access.ts";
import { cliCell, dirOf, mcpcCell, remoteCell, type Spot, skillCell, stdioCell } from "./cells.ts";
import { requireFree, type Scaffold } from "./create.ts";
import { requireName } from "./names.ts";

/** One more connector: from the flags, or else from the app's cell that the name points at. */
export function scaffoldCell(app: App, connector: string, flags: AccessFlags): Scaffold {
  requireName("connector", connector);
  if ([NONE, "lib"].includes(connector)) throw new InputError(`The name "${connector}" is reserved. Choose another.`);
  requireFree(join(app.dir, connector));
  const access = readAccess(flags, app.settings.hosts);
  validate(cellSchema, { data: { hosts: access.hosts }, source: COMMAND_LINE }, []);
  const spot = { app: app.name, connector };
  const ways = [access.remote, access.stdio, access.cli].filter(Boolean);
  if (ways.length > 1) throw new InputError("A cell is one connector. Give one of --mcp-url, --mcp-command and --cli.");
  if (ways.length === 0 && Object.keys(flags).length > 0)
    throw new InputError("--token-env and --host go with --mcp-url, --mcp-command or --cli.");
  const program = access.stdio ?? access.cli;
  const source = program?.file ? `files: {${program.command}: ${relative(app.dir, program.file)}}` : "its package";
  return {
    files: ways.length === 0 ? derived(app, spot) : described(spot, access),
    todo: [
      ...(program ? [`See that \`install\` in apps/${app.name}/app.yaml has ${program.command}: ${source}.`] : []),
      ...(access.cli ? [`List ${access.cli.command} under \`commands\` there, so that other arms cannot use it.`] : []),
      `Add ${connector} to a config's \`connectors\`.`,
    ],
  };
}

function described(spot: Spot, access: Access): FileContent[] {
  const { remote, cli } = access;
  if (cli) return cliCell(spot, cli.command, access, { commands: [cli.command], probe: `${cli.command} --help` });
  return remote ? remoteCell(spot, access) : stdioCell(spot, access);
}

function derived(app: App, spot: Spot): FileContent[] {
  const { connector } = spot;
  const ofKind = (kind: Kind | undefined): Cell | undefined =>
    app.cells.get(kind ?? "") ?? [...app.cells.values()].find((other) => other.kind === kind);
  const isSkill = /(^|[-+])skill($|[-+])/.test(connector);
  const like = isSkill ? app.cells.get("skill") : ofKind(kindInName(connector));
  if (like) return variant(spot, like);
  const [cli, mcp] = [ofKind("cli"), ofKind("mcp")];
  if (isSkill && cli?.commands[0]) return skillCell(spot, cli.connector, cli.commands[0]);
  if (kindInName(connector) === "mcpc" && mcp?.servers[0]) return mcpcCell(spot, mcp.connector, mcp.servers[0].name);
  throw new InputError(
    `App "${app.name}" has no cell to make "${connector}" from. Add --mcp-url URL, --mcp-command COMMAND or --cli COMMAND.`,
  );
}

/** A copy, and not an `extends`, so that every key is there to edit. */
function variant(spot: Spot, { dir }: Cell): FileContent[] {
  return under(dirOf(spot), readFolder(dir));
}
