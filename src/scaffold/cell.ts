import { join, relative } from "node:path";
import { InputError } from "../base/errors.ts";
import { type FileContent, under } from "../base/files.ts";
import { readFolder } from "../base/folder.ts";
import { NONE } from "../plan/arms.ts";
import { cellSchema, type Kind } from "../project/cell-schema.ts";
import { kindInName } from "../project/cells.ts";
import { type App, type Cell, COMMAND_LINE } from "../project/model.ts";
import { validate } from "../project/validate.ts";
import { type CellName, cliCell, dirOf, mcpcCell, remoteCell, skillCell, stdioCell } from "./cells.ts";
import { type Connection, type ConnectionFlags, readConnection } from "./connection.ts";
import { requireFree, type Scaffold } from "./create.ts";
import { requireName } from "./names.ts";

/** One more connector: from the flags, or else from the app's cell that the name points at. */
export function scaffoldCell(app: App, connector: string, flags: ConnectionFlags): Scaffold {
  requireName("connector", connector);
  if ([NONE, "lib"].includes(connector)) throw new InputError(`The name "${connector}" is reserved. Choose another.`);
  requireFree(join(app.dir, connector));
  const connection = readConnection(flags, app.settings.hosts);
  validate(cellSchema, { data: { hosts: connection.hosts }, source: COMMAND_LINE }, []);
  const cellName = { app: app.name, connector };
  const ways = [connection.remote, connection.stdio, connection.cli].filter(Boolean);
  if (ways.length > 1) throw new InputError("A cell is one connector. Give one of --mcp-url, --mcp-command and --cli.");
  if (ways.length === 0 && Object.keys(flags).length > 0)
    throw new InputError("--token-env and --host go with --mcp-url, --mcp-command or --cli.");
  const program = connection.stdio ?? connection.cli;
  const source = program?.file ? `files: {${program.command}: ${relative(app.dir, program.file)}}` : "its package";
  return {
    files: ways.length === 0 ? derived(app, cellName) : described(cellName, connection),
    todo: [
      ...(program ? [`See that \`install\` in apps/${app.name}/app.yaml has ${program.command}: ${source}.`] : []),
      ...(connection.cli
        ? [`List ${connection.cli.command} under \`commands\` there, so that other arms cannot use it.`]
        : []),
      `Add ${connector} to a config's \`connectors\`.`,
    ],
  };
}

function described(cellName: CellName, connection: Connection): FileContent[] {
  const { remote, cli } = connection;
  if (cli)
    return cliCell(cellName, cli.command, connection, { commands: [cli.command], probe: `${cli.command} --help` });
  return remote ? remoteCell(cellName, connection) : stdioCell(cellName, connection);
}

function derived(app: App, cellName: CellName): FileContent[] {
  const { connector } = cellName;
  const ofKind = (kind: Kind | undefined): Cell | undefined =>
    app.cells.get(kind ?? "") ?? [...app.cells.values()].find((other) => other.kind === kind);
  const isSkill = /(^|[-+])skill($|[-+])/.test(connector);
  const like = isSkill ? app.cells.get("skill") : ofKind(kindInName(connector));
  if (like) return variant(cellName, like);
  const [cli, mcp] = [ofKind("cli"), ofKind("mcp")];
  if (isSkill && cli?.commands[0]) return skillCell(cellName, cli.connector, cli.commands[0]);
  if (kindInName(connector) === "mcpc" && mcp?.servers[0])
    return mcpcCell(cellName, mcp.connector, mcp.servers[0].name);
  throw new InputError(
    `App "${app.name}" has no cell to make "${connector}" from. Add --mcp-url URL, --mcp-command COMMAND or --cli COMMAND.`,
  );
}

/** A copy, and not an `extends`, so that every key is there to edit. */
function variant(cellName: CellName, { dir }: Cell): FileContent[] {
  return under(dirOf(cellName), readFolder(dir));
}
