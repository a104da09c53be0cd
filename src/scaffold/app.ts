import { join, relative } from "node:path";
import { InputError } from "../base/errors.ts";
import { subfolders } from "../base/folder.ts";
import { EXAMPLE_AGENT_FLAGS } from "../harnesses/example.ts";
import { appSchema } from "../project/app-schema.ts";
import { COMMAND_LINE } from "../project/model.ts";
import { validate } from "../project/validate.ts";
import { type CellName, cliCell, mcpcCell, remoteCell, skillCell, stdioCell } from "./cells.ts";
import { type Connection, type ConnectionFlags, readConnection } from "./connection.ts";
import { requireFree, type Scaffold } from "./create.ts";
import { requireName } from "./names.ts";
import { pinned } from "./pins.ts";
import { compact, render } from "./render.ts";
import { shippedApp, shippedApps } from "./shipped.ts";

export interface AppFlags extends ConnectionFlags {
  npm?: string[];
  pip?: string[];
  conda?: string[];
  probe?: string;
}

/** A shipped app where no flag describes another; else an app with every cell that the flags allow, and its config. */
export async function scaffoldApp(root: string, app: string, flags: AppFlags): Promise<Scaffold> {
  requireName("app", app);
  const dir = join(root, "apps", app);
  requireFree(dir);
  if (Object.keys(flags).length === 0 && shippedApps().includes(app))
    return { files: shippedApp(app, subfolders(join(root, "apps"))), todo: [] };
  const connection = readConnection(flags);
  const { remote, stdio, cli } = connection;
  if (!remote && !stdio && !cli) {
    const others = `With no flag, name a shipped app: ${shippedApps().join(", ")}.`;
    throw new InputError(
      `Say how "${app}" is reached: --mcp-url URL, --mcp-command COMMAND or --cli COMMAND. ${others}`,
    );
  }
  const settings = await appSettings(dir, connection, flags);
  validate(appSchema, { data: settings ?? {}, source: COMMAND_LINE }, []);

  const at = (connector: string): CellName => ({ app, connector });
  const cells = [
    remote ? remoteCell(at("mcp"), connection) : [],
    stdio ? stdioCell(at(remote ? "mcp-stdio" : "mcp"), connection) : [],
    cli ? cliCell(at("cli"), cli.command, connection) : [],
    cli ? skillCell(at("skill"), "cli", cli.command) : [],
    remote || stdio ? mcpcCell(at("mcpc"), "mcp", app) : [],
  ].flat();
  const connectors = [...new Set(cells.map(({ path }) => path.split("/")[2]))];
  const choice = { connectors, task_apps: [app] };
  const configs = render("config", "configs", { app, choice, agentFlags: EXAMPLE_AGENT_FLAGS });
  const skills = cells.filter(({ path }) => path.endsWith("/SKILL.md"));
  return {
    files: [
      ...render("app", `apps/${app}`, { app, settings, weakProbe: cli && flags.probe === undefined }),
      ...cells,
      ...configs.map((file) => ({ ...file, path: `configs/${app}.yaml` })),
    ],
    todo: skills.map(({ path }) => `Write the skill's guide in ${path}.`),
  };
}

async function appSettings(
  dir: string,
  { stdio, cli, hosts, env }: Connection,
  flags: AppFlags,
): Promise<object | undefined> {
  const files = [stdio, cli].flatMap((program) =>
    program?.file ? [[program.command, relative(dir, program.file)]] : [],
  );
  const pins = (manager: "npm" | "pip"): Promise<string[]> =>
    Promise.all((flags[manager] ?? []).map((spec) => pinned(manager, spec)));
  return compact({
    hosts,
    secrets: Object.keys(env ?? {}),
    commands: cli && [cli.command],
    install: compact({
      npm: await pins("npm"),
      pip: await pins("pip"),
      conda: flags.conda,
      files: compact(Object.fromEntries(files)),
    }),
    verifier_env: env,
    // Only a call proves that a remote app answers, and `check` asks for a probe that is missing.
    probe: flags.probe ?? (cli && !hosts?.length ? `${cli.command} --help` : undefined),
  });
}
