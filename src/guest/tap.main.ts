// tap APP SERVER COMMAND [ARGUMENT...]: runs an MCP server, filters what it prints, and records its calls.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/errors.ts";
import { createRedactor } from "../secrets/redactor.ts";
import { RUNTIME_DIR, TAGS_VARIABLE } from "./layout.ts";
import { readServer } from "./servers.ts";
import { expandCommand } from "./tap/command.ts";
import { createRecorder } from "./tap/recorder.ts";
import { relay } from "./tap/relay.ts";
import { startWatchdog } from "./tap/watchdog.ts";

const FORWARDED = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"] as const;
/** Marks the variables that shell/node.sh kept from this process. */
const HELD = /^CONNECTOR_EVALS_HELD_/;
/** How long a process that the server left behind, such as a filter of its own, has to finish writing. */
const LAST_WORDS_MS = 300;

async function tap([app = "", name = "", ...words]: string[]): Promise<void> {
  const server = readServer(name);
  const tags = new Set([...(process.env[TAGS_VARIABLE]?.match(/[^,]+/g) ?? []), app]);
  const inherited = Object.entries(process.env).map(([key, value]) => [key.replace(HELD, ""), value]);
  const ours = { [TAGS_VARIABLE]: [...tags].join(","), CONNECTOR_EVALS_MCP_HOOK: `${RUNTIME_DIR}/mcp-remote-hook.cjs` };
  const env = { ...Object.fromEntries(inherited), ...server.env, ...ours };
  const [command = "", ...args] = expandCommand(words, env);

  // In a process group of its own, so that a signal reaches whatever the server starts, and only once.
  const child = spawn(command, args, { env, detached: true });
  if (child.pid === undefined) throw new Error(`Cannot start "${words[0]}": ${(await once(child, "error"))[0].code}`);
  const watchdog = startWatchdog(child.pid);
  for (const signal of FORWARDED) process.on(signal, () => watchdog.signalServer(signal));

  const recorder = createRecorder({ app, server: name }, watchdog);
  const redactor = createRedactor(server.redactions);
  process.stdin.on("data", recorder.fromClient).pipe(child.stdin);
  child.stdin.on("error", () => {});
  child.stdout.on("data", recorder.fromServer);
  const relays = [
    relay(child.stdout, redactor.stream(), process.stdout),
    relay(child.stderr, redactor.stream(), process.stderr),
  ];

  const [code, signal] = await once(child, "exit");
  await Promise.race([Promise.all(relays.map((each) => each.drain())), sleep(LAST_WORDS_MS)]);
  await watchdog.finish();
  await Promise.all(relays.map((each) => each.close()));
  if (signal !== null) {
    // Node ignores some signals. Taking the last listener away restores the default action.
    if (signal !== "SIGKILL") process.on(signal, () => {}).removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(code ?? 1);
}

tap(process.argv.slice(2)).catch((error) => {
  console.error(`connector-evals: ${messageOf(error)}`);
  process.exit(127);
});
