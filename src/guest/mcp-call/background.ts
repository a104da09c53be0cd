// A server can hold state from call to call, so a background process keeps its session open for the whole trial.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { json, text } from "node:stream/consumers";
import { messageOf } from "../../base/errors.ts";
import { readRequest } from "../daemon/protocol.ts";
import type { Result } from "../messages.ts";
import type { TrialServer } from "../servers.ts";
import { startServer } from "./server-process.ts";
import type { Session } from "./session.ts";

export interface Question {
  method: string;
  params: object;
}

type Reply = { result: Result } | { failure: string };

export const BACKGROUND_FLAG = "--background";

export async function askBackground(server: TrialServer, question: Question): Promise<Result> {
  const socket = await reach(server).catch(() => startBackground(server).then(() => reach(server)));
  const reply = (await json(socket.end(JSON.stringify(question)))) as Reply;
  if ("failure" in reply) throw new Error(reply.failure);
  return reply.result;
}

/** The first question starts the server, so that someone is there to hear of a failure. */
export function serveInBackground(server: TrialServer): void {
  let session: Promise<Session> | undefined;
  const forget = (): void => {
    session = undefined;
  };

  async function answer({ method, params }: Question): Promise<Result> {
    if (session === undefined) {
      session = startSession(server);
      session.then(({ ended }) => ended).then(forget, forget);
    }
    const { tools, features, ask } = await session;
    if (method === "tools/list") return { tools };
    return method.endsWith("/list") && !features.some((name) => method.startsWith(name)) ? {} : ask(method, params);
  }

  createServer({ allowHalfOpen: true }, async (socket) => {
    socket.on("error", () => {});
    try {
      socket.end(JSON.stringify({ result: await answer(await readRequest<Question>(socket)) }));
    } catch (error) {
      socket.end(JSON.stringify({ failure: messageOf(error) }));
    }
  })
    // Another such process took the address first, and serves just as well.
    .on("error", () => process.exit())
    .listen(addressOf(server), () => process.stdout.end());
}

/** Loading the SDK takes longer than a call through the background process. The server starts meanwhile. */
export async function startSession({ launcher }: TrialServer): Promise<Session> {
  const server = startServer(launcher);
  return (await import("./session.ts")).openSession(launcher, server);
}

async function reach(server: TrialServer): Promise<Socket> {
  const socket = connect(addressOf(server));
  await once(socket, "connect");
  return socket;
}

/** The process closes its output when it listens. */
async function startBackground({ name }: TrialServer): Promise<void> {
  const child = spawn(process.execPath, [...process.execArgv, process.argv[1] as string, name, BACKGROUND_FLAG], {
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
  });
  child.unref();
  await text(child.stdout);
}

/** An abstract socket: it belongs to the sandbox's network, and leaves no file to go stale. */
function addressOf({ index }: TrialServer): string {
  return `\0connector-evals/mcp-call/${index}`;
}
