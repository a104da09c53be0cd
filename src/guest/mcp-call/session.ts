import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  type StandardSchemaV1,
  type VersionNegotiationMode,
} from "@modelcontextprotocol/client";
import { messageOf } from "../../base/errors.ts";
import { SERVER_START_SECONDS } from "../layout.ts";
import { hasTrait } from "../mcp-traits.ts";
import { type Result, type Tool, UNSUPPORTED_REVISION } from "../messages.ts";
import { type ServerProcess, startServer } from "./server-process.ts";
import { quoted, transportTo } from "./transport.ts";

/** A running server that has shaken hands and listed its tools. */
export interface Session {
  tools: Tool[];
  instructions: string | undefined;
  /** Which of resources and prompts it has. */
  features: string[];
  /** The answer to a `…/list` has all of its pages. */
  ask(method: string, params: object): Promise<Result>;
  /** Resolves when the server is gone, for whatever reason. */
  ended: Promise<unknown>;
  close(): Promise<unknown>;
}

const NEWEST_REVISION = "2026-07-28";
/** An old server may leave the newest handshake unanswered. */
const DISCOVERY_MS = 5000;
/** The longest that a timer takes. The task's own limit ends a call. */
const NO_LIMIT_MS = 2 ** 31 - 1;
const MAX_PAGES = 1000;
const GONE = [SdkErrorCode.ConnectionClosed, SdkErrorCode.NotConnected];
/** Harnesses differ in what they refuse, so a result is taken as it comes. */
const AS_SENT: StandardSchemaV1<unknown, Result> = {
  "~standard": { version: 1, vendor: "connector-evals", validate: (value) => ({ value: value as Result }) },
};

/** Greets a server that `launcher` has just started, as a harness does. A failure quotes the server, and leaves nothing running. */
export async function openSession(
  launcher: string,
  server: ServerProcess,
  mode: VersionNegotiationMode = hasTrait("legacy") ? "legacy" : "auto",
): Promise<Session> {
  const client = new Client(
    { name: "mcp-call", version: "1" },
    { versionNegotiation: { mode, probe: mode === "auto" ? { timeoutMs: DISCOVERY_MS } : {} } },
  );
  const deadline = Date.now() + SERVER_START_SECONDS * 1000;
  let connected = false;
  let lacksTools = false;
  try {
    await client.connect(transportTo(server), { timeout: deadline - Date.now() });
    connected = true;
    const offered = client.getServerCapabilities() ?? {};
    lacksTools = !offered.tools;
    const { tools = [] } =
      offered.tools || hasTrait("always-lists-tools") ? await ask(client, "tools/list", {}, deadline) : {};
    return {
      tools,
      instructions: client.getInstructions(),
      features: ["resources", "prompts"].filter((feature) => feature in offered),
      ask: (method, params) =>
        ask(client, method, params).catch(async (error: unknown) => {
          throw await explained(error, server);
        }),
      ended: server.ended,
      close: server.close,
    };
  } catch (error) {
    const failure = await explained(error, server);
    await server.close();
    // A slow server may exit at the newest handshake only after the client has gone on to the older one.
    const handshakeFailed =
      !connected && error instanceof SdkError && [SdkErrorCode.EraNegotiationFailed, ...GONE].includes(error.code);
    const needsNewest = error instanceof ProtocolError && error.code === UNSUPPORTED_REVISION;
    // Some old servers exit at the newest handshake, and one of the newest revision may be too slow for it.
    if (mode === "auto" && handshakeFailed) return openSession(launcher, startServer(launcher), "legacy");
    if (mode === "auto" && needsNewest) return openSession(launcher, startServer(launcher), { pin: NEWEST_REVISION });
    if (needsNewest) failure.message += `\nThe client speaks only the revisions before ${NEWEST_REVISION}.`;
    if (lacksTools) failure.message += "\nThe client drops a server that cannot list tools. An empty list would do.";
    throw failure;
  }
}

async function ask(client: Client, method: string, params: object, deadline?: number): Promise<Result> {
  const request = (more?: object): Promise<Result> =>
    client
      .request({ method, params: { ...params, ...more } }, AS_SENT, {
        timeout: deadline === undefined ? NO_LIMIT_MS : deadline - Date.now(),
      })
      .catch((error: Error) => {
        if (error instanceof ProtocolError) error.message = `${method} failed: ${error.message}`;
        throw error;
      });
  if (!method.endsWith("/list")) return request();
  const key = method.split("/")[0] as "tools" | "resources" | "prompts";
  const pages = [await request()];
  const cursors = new Set<string>();
  for (let cursor = pages[0]?.nextCursor; cursor; cursor = pages.at(-1)?.nextCursor) {
    if (cursors.has(cursor) || pages.length === MAX_PAGES) {
      throw new Error(`${method} does not end: page ${pages.length} has the cursor ${JSON.stringify(cursor)}.`);
    }
    cursors.add(cursor);
    pages.push(await request({ cursor }));
  }
  return { [key]: pages.flatMap((page) => entriesOf(page[key] ?? [], key)) };
}

function entriesOf(list: unknown, key: string): unknown[] {
  const field = key === "resources" ? "uri" : "name";
  if (!Array.isArray(list)) throw new Error(`${key}/list failed: its ${key} are not an array: ${quoted(list)}`);
  const bad = list.findIndex((entry) => typeof entry?.[field] !== "string");
  if (bad >= 0) throw new Error(`${key}/list failed: an entry has no ${field}: ${quoted(list[bad])}`);
  return list;
}

/** What the server answered, or else how it ended and the last lines of its log. */
async function explained(error: unknown, server: ServerProcess): Promise<Error> {
  if (error instanceof ProtocolError) return new Error(`${error.message} (${error.code})`);
  if (!(error instanceof SdkError)) return new Error(messageOf(error));
  const gone = GONE.includes(error.code);
  const late = error.code === SdkErrorCode.RequestTimeout && `The server was not ready in ${SERVER_START_SECONDS} s.`;
  return new Error(`${gone ? await server.ended : late || error.message}\n${server.log()}`.trimEnd());
}
