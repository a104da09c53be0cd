import { spawn } from "node:child_process";
import { type Message, messageReader, type Result } from "../messages.ts";

/** A running server that has shaken hands and listed its tools. */
export interface Session {
  tools: { name: string }[];
  call(name: string, args: unknown): Promise<Result>;
  /** Resolves when the server is gone, for whatever reason. */
  ended: Promise<unknown>;
  close(): Promise<unknown>;
}

const START_SEC = 60;
const STOP_MS = 2000;
const LAST_WORDS = { characters: 8000, lines: 12 };
const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "mcp-call", version: "1" } };

/** Starts a server as a harness does. A failure comes with the server's last words, and leaves nothing running. */
export async function openSession(launcher: string): Promise<Session> {
  const child = spawn(launcher);
  const waiting = new Map<Message["id"], (response: Message) => void>();
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr = (stderr + text).slice(-LAST_WORDS.characters);
  });
  const withLastWords = (reason: string): Error => new Error([reason, ...lastLines(stderr)].join("\n"));
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`The server cannot start: ${error.message}`));
    child.on("close", (code, signal) => resolve(`The server exited with ${signal ?? `code ${code}`}.`));
  });
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  child.stdin.on("error", () => {});
  child.stdout.on(
    "data",
    messageReader(({ id, method, ...response }) => {
      if (method === undefined) waiting.get(id)?.(response);
      else if (id === undefined) return;
      else send(method === "ping" ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
    }),
  );

  let serial = 0;
  function request(method: string, params: object): Promise<Result> {
    const id = serial++;
    send({ id, method, params });
    return new Promise<Result>((resolve, reject) => {
      waiting.set(id, ({ result = {}, error }) => {
        if (error) reject(new Error(`${method} failed: ${error.message} (${error.code})`));
        else resolve(result);
      });
      ended.then(
        (reason) => waiting.has(id) && reject(method === "tools/call" ? withLastWords(reason) : new Error(reason)),
      );
    }).finally(() => waiting.delete(id));
  }

  function close(): Promise<unknown> {
    child.stdin.end();
    child.kill();
    setTimeout(() => child.kill("SIGKILL"), STOP_MS).unref();
    return ended;
  }

  async function start(): Promise<Session> {
    await request("initialize", HELLO);
    send({ method: "notifications/initialized" });
    const pages: Result[] = [];
    do pages.push(await request("tools/list", { cursor: pages.at(-1)?.nextCursor }));
    while (pages.at(-1)?.nextCursor);
    const tools = pages.flatMap((page) => page.tools ?? []);
    return { tools, call: (name, args) => request("tools/call", { name, arguments: args }), ended, close };
  }

  const late = new Promise<never>((_, reject) => {
    setTimeout(reject, START_SEC * 1000, new Error(`The server listed no tools within ${START_SEC} s.`)).unref();
  });
  return Promise.race([start(), late]).catch(async (error: Error) => {
    await close();
    throw withLastWords(error.message);
  });
}

/** Without stack frames, which would push out the line that says what went wrong. */
function lastLines(text: string): string[] {
  return text
    .split("\n")
    .filter((line) => line.trim() !== "" && !/^\s+at /.test(line))
    .slice(-LAST_WORDS.lines);
}
