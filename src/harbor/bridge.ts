import { spawn } from "node:child_process";
import { delimiter } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { cachePath } from "../base/cache.ts";
import { FatalError, messageOf } from "../base/errors.ts";
import { packagePath } from "../base/package.ts";
import { killGroup } from "../base/process-group.ts";
import { lastLines } from "../base/strings.ts";
import { SERVER_START_SECONDS } from "../guest/layout.ts";
import type { HarborMethods, ParamsOf, TrialHandlers, TrialMethod } from "./protocol.ts";

export interface Bridge {
  /** An abort cancels the work in Python. The call still settles only when that has ended. */
  call<Method extends keyof HarborMethods>(
    method: Method,
    params: Parameters<HarborMethods[Method]>[0],
    signal?: AbortSignal,
  ): Promise<ReturnType<HarborMethods[Method]>>;
  /** Routes a trial's calls to these handlers, until the returned function is called. */
  register(trial: string, handlers: Partial<TrialHandlers>): () => void;
  /** Throws the reason if the bridge has died. */
  throwIfDead(): void;
  /** Waits only a moment. A bridge that is still busy then ends after this process has. */
  close(): Promise<void>;
}

type BridgeOptions = { env: Record<string, string>; cwd: string; root: string };
type TrialCall<Method extends TrialMethod> = { id: number; trial: string; method: Method; params: ParamsOf<Method> };
type Message = TrialCall<TrialMethod> | { cancel: number } | { id: number; result?: unknown; error?: string };

const CLOSING_MS = 1000;

/** Starts the one Python process of a run. It ends by itself when this process does, however that happens. */
export function startBridge(python: string, options: BridgeOptions): Bridge {
  const child = spawn(python, ["-P", "-m", "connector_evals_bridge"], {
    cwd: options.cwd,
    env: bridgeEnv(options),
    // Ctrl-C must reach the CLI alone, which then ends the trials in order.
    detached: true,
  });
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  const serving = new Map<number, AbortController>();
  const trials = new Map<string, Partial<TrialHandlers>>();
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify(message)}\n`);
  let nextId = 0;
  let stderr = "";
  let death: FatalError | undefined;

  const answer = async <Method extends TrialMethod>(call: TrialCall<Method>): Promise<void> => {
    const { id, trial, method, params } = call;
    const controller = new AbortController();
    serving.set(id, controller);
    try {
      const handlers = trials.get(trial);
      const handler: TrialHandlers[Method] | undefined = handlers?.[method];
      if (handler === undefined) throw new Error(`Trial ${trial} takes no "${method}" now`);
      send({ id, result: await handler.call(handlers, params, controller.signal) });
    } catch (error) {
      send({ id, error: messageOf(error) });
    }
    serving.delete(id);
  };
  createInterface({ input: child.stdout }).on("line", (line) => {
    // Only a bridge that died while writing leaves half a line.
    if (!line.endsWith("}") || child.stdout.readableEnded) return;
    const message: Message = JSON.parse(line);
    if ("method" in message) void answer(message);
    else if ("cancel" in message) serving.get(message.cancel)?.abort();
    else if (message.error !== undefined) waiting.get(message.id)?.reject(new Error(message.error));
    else waiting.get(message.id)?.resolve(message.result);
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
    // A line is never cut, since the redactor would not know half a secret.
    if (stderr.length > 8000) stderr = stderr.slice(-8000).replace(/^.*/, "");
  });
  child.stdin.on("error", () => {});
  const ended = new Promise<void>((resolve) => {
    const end = (reason: unknown): void => {
      const tail = lastLines(stderr.trimEnd(), 12);
      death = new FatalError(`The bridge to Harbor died (${reason}).${tail && `\n${tail}`}`);
      for (const controller of serving.values()) controller.abort();
      for (const { reject } of waiting.values()) reject(death);
      resolve();
    };
    child.on("error", end).on("close", (code, signal) => end(signal ?? `exit code ${code}`));
    // A program that an agent started from the bridge would hold its pipes open, and outlive the run.
    child.on("exit", () => killGroup(child.pid));
  });

  return {
    async call(method, params, signal) {
      if (death) throw death;
      signal?.throwIfAborted();
      const id = nextId++;
      const cancel = (): boolean => send({ cancel: id });
      signal?.addEventListener("abort", cancel);
      send({ id, method, params });
      try {
        return await new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
      } finally {
        waiting.delete(id);
        signal?.removeEventListener("abort", cancel);
      }
    },
    register(trial, handlers) {
      trials.set(trial, handlers);
      return () => trials.delete(trial);
    },
    throwIfDead() {
      if (death) throw death;
    },
    async close() {
      child.stdin.end();
      await Promise.race([ended, sleep(CLOSING_MS, undefined, { ref: false })]);
      for (const pipe of child.stdio) pipe?.destroy();
      child.unref();
    },
  };
}

function bridgeEnv({ env, root }: BridgeOptions): Record<string, string> {
  const { PYTHONHOME: _, ...rest } = env;
  return {
    ...rest,
    // The project's root lets a config name an agent of its own by import_path.
    PYTHONPATH: [packagePath("src/harbor"), root, env.PYTHONPATH].filter(Boolean).join(delimiter),
    // Harbor is compiled as it is used, and nothing is written to the package or the project.
    PYTHONPYCACHEPREFIX: cachePath("bytecode"),
    PYTHONDONTWRITEBYTECODE: "",
    PYTHONUTF8: "1",
    CONNECTOR_EVALS_SERVER_START_SECONDS: String(SERVER_START_SECONDS),
    HARBOR_TELEMETRY: "0",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
  };
}
