// A small MCP client for solutions and probes. It starts the very command that an agent is given.
import { messageOf } from "../errors.ts";
import { askKeeper, KEEP_FLAG, keep } from "./mcp-call/keeper.ts";
import { openSession } from "./mcp-call/session.ts";
import { toolTotals } from "./messages.ts";
import { readServer, type TrialServer } from "./servers.ts";

const USAGE = `Usage: mcp-call SERVER TOOL ['JSON']   call a tool and print its text; with --json, its whole result
       mcp-call SERVER --list          print the tools' names
       mcp-call SERVER --probe         start the server, count its tools and stop it`;

async function main(args: string[]): Promise<void> {
  const [name, action, json = "{}", ...rest] = args.filter((arg) => arg !== "--json");
  if (name === "--help") return console.log(USAGE);
  if (name === undefined || action === undefined || rest.length > 0) throw new Error(USAGE);
  const server = readServer(name);
  if (action === KEEP_FLAG) return keep(server);
  if (action === "--probe") return probe(server);
  if (action !== "--list") return call(server, action, json, args.includes("--json"));
  for (const tool of (await askKeeper(server, {})).tools ?? []) console.log(tool.name);
}

async function probe({ launcher }: TrialServer): Promise<void> {
  const session = await openSession(launcher);
  await session.close();
  console.log(JSON.stringify(toolTotals(session.tools)));
}

async function call(server: TrialServer, tool: string, json: string, whole: boolean): Promise<void> {
  const { content = [], structuredContent, isError } = await askKeeper(server, { tool, args: parseArguments(json) });
  const texts = content.flatMap((part) => (part.type === "text" ? [part.text] : []));
  if (whole) console.log(JSON.stringify({ content, structuredContent, isError }));
  else if (texts.length > 0) console.log(texts.join("\n"));
  else if (structuredContent !== undefined) console.log(JSON.stringify(structuredContent));
  if (isError) process.exitCode = 1;
}

function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(`A tool's arguments are one JSON object, such as '{"id": 7}'. ${messageOf(error)}`);
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
