import { appendFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { type Api, type Handlers, type Operation, type Operations, schemaOf } from "./operation.ts";
import { Refusal } from "./refusal.ts";

export interface LogEntry {
  way: "mcp" | "api";
  name: string;
  ok: boolean;
  at: string;
}

export interface Reply {
  status: number;
  body: unknown;
}

export interface Service {
  api: Api;
  log: LogEntry[];
  perform(way: LogEntry["way"], name: string, input: unknown): Reply;
}

/** Both ways into the app end here, so they accept the same input and share one log. */
export function createService<Described extends Operations>(
  api: Api<Described>,
  handlers: Handlers<Described>,
  logFile: string | undefined,
): Service {
  const log: LogEntry[] = [];

  function attempt(name: string, input: unknown): Reply {
    try {
      const handler = Object.hasOwn(handlers, name) && handlers[name];
      if (!handler) throw new Refusal(404, `Operation ${name} not found`);
      return { status: 200, body: handler(checked(api.operations[name] as Operation, input) as never) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { status: error.status, body: { error: error.message } };
    }
  }

  function perform(way: LogEntry["way"], name: string, input: unknown): Reply {
    const reply = attempt(name, input);
    const entry = { way, name, ok: reply.status === 200, at: new Date().toISOString() };
    log.push(entry);
    if (logFile) appendFileSync(logFile, `${JSON.stringify(entry)}\n`);
    return reply;
  }

  return { api, log, perform };
}

function checked(operation: Operation, input: unknown): unknown {
  const { valid, errors } = new Validator(schemaOf(operation)).validate(input);
  if (!valid) throw new Refusal(400, errors.map(({ error }) => error).join(" "));
  return input;
}
