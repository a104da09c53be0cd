import { relative } from "node:path";
import { InputError } from "../base/errors.ts";
import { type FileContent, under } from "../base/files.ts";
import { readFolder } from "../base/folder.ts";
import { NONE } from "../plan/arms.ts";
import { cellSchema, type Kind } from "../project/cell-schema.ts";
import { kindInName } from "../project/cells.ts";
import { type App, type Cell, COMMAND_LINE } from "../project/model.ts";
import { validate } from "../project/validate.ts";
import { type CellName, cliCell, dirOf, mcpcCell, remoteCell, skillCell, stdioCell } from "./cell-files.ts";
import { type Connection, type ConnectionFlags, readConnection } from "./connection.ts";
import { requireNewFolder, type Scaffold } from "./create.ts";

/** One more connector: from the flags, or else from the app's cell that the name points at. */
export function scaffoldCell(app: App, connector: string, flags: ConnectionFlags): Scaffold {
  if ([NONE, "lib"].includes(connector)) throw new InputError(`The name "${connector}" is reserved. Choose another.`);
  requireNewFolder(app.dir, "connector", connector);
  const connection = readConnection(flags, app.settings.hosts);
  validate(cellSchema, { data: { hosts: connection.hosts }, source: COMMAND_LINE }, []);
  const cellName = { app: app.name, connector };
  const { remote, stdio, cli } = connection;
  const given = [remote, stdio, cli].filter(Boolean).length;
  if (given > 1) throw new InputError("A cell is one connector. Give one of --mcp-url, --mcp-command and --cli.");
  if (given === 0 && Object.keys(flags).length > 0)
    throw new InputError("--token-env and --host go with --mcp-url, --mcp-command or --cli.");
  const program = stdio ?? cli;
  const source = program?.file ? `files: {${program.command}: ${relative(app.dir, program.file)}}` : "its package";
  return {
    files: given === 0 ? fromOtherCell(app, cellName) : fromFlags(cellName, connection),
    todo: [
      ...(program ? [`See that \`install\` in apps/${app.name}/app.yaml has ${program.command}: ${source}.`] : []),
      ...(cli ? [`List ${cli.command} under \`commands\` there, so that other arms cannot use it.`] : []),
      `Add ${connector} to a config's \`connectors\`.`,
    ],
  };
}

function fromFlags(cellName: CellName, connection: Connection): FileContent[] {
  const { remote, cli } = connection;
  if (cli) return cliCell(cellName, connection, { commands: [cli.command], probe: `${cli.command} --help` });
  return remote ? remoteCell(cellName, connection) : stdioCell(cellName, connection);
}

function fromOtherCell(app: App, cellName: CellName): FileContent[] {
  const { connector } = cellName;
  const ofKind = (kind: Kind | undefined): Cell | undefined =>
    app.cells.get(kind ?? "") ?? [...app.cells.values()].find((other) => other.kind === kind);
  const isSkill = /(^|[-+])skill($|[-+])/.test(connector);
  const like = isSkill ? app.cells.get("skill") : ofKind(kindInName(connector));
  // A copy, and not an `extends`, so that every key is there to edit.
  if (like) return under(dirOf(cellName), readFolder(like.dir));
  const [cli, mcp] = [ofKind("cli"), ofKind("mcp")];
  if (isSkill && cli?.commands[0]) return skillCell(cellName, cli.connector, cli.commands[0]);
  if (kindInName(connector) === "mcpc" && mcp?.servers[0])
    return mcpcCell(cellName, mcp.connector, mcp.servers[0].name);
  throw new InputError(
    `App "${app.name}" has no cell to make "${connector}" from. Add --mcp-url URL, --mcp-command COMMAND or --cli COMMAND.`,
  );
}
