import { STATUS_CODES } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import type { Outbound } from "../guest/sandbox.ts";
import { admit, isStillOpen } from "./admit.ts";
import { dial } from "./dial.ts";
import { faultOf } from "./fault.ts";
import { judge } from "./policy.ts";
import { situationOf } from "./situation.ts";
import type { Target } from "./spec.ts";
import type { TrialState } from "./trial-state.ts";

/** Passes bytes both ways, untouched, if the policy allows. The client gets `greeting` once the server is reached. */
export async function tunnel(
  trial: TrialState,
  client: Duplex,
  { tags, ...target }: Target & Pick<Outbound, "tags">,
  greeting: string,
): Promise<void> {
  const situation = situationOf(trial, tags);
  const { event, end } = trial.log.start(situation.phase, target, "CONNECT", judge(situation, target, null));
  client.once("close", end);
  try {
    const destination = await admit(situation, target, target.port !== 80, trial.network);
    const server = await dial(destination);
    if (client.destroyed) return void server.destroy();
    const check = (): void => {
      if (!isStillOpen(situationOf(trial, tags), target, destination)) client.destroy();
    };
    trial.checks.add(check);
    client.once("close", () => {
      trial.checks.delete(check);
      server.destroySoon();
    });
    if (greeting !== "") client.write(greeting);
    // The server's last bytes must reach the client even if the client's own could not be sent.
    pipeline(server, client, (error) => error && client.destroy());
    client.pipe(server);
    server.once("close", () => client.resume());
    client.on("data", (chunk: Buffer) => (event.bytes_in += chunk.length));
    server.on("data", (chunk: Buffer) => (event.bytes_out += chunk.length));
    check();
  } catch (error) {
    const { fault, status, body } = faultOf(error, target.host);
    event.fault = fault;
    end();
    refuse(client, status, body);
  }
}

export function refuse(client: Duplex, status: number, body: string): void {
  const headers = `content-type: text/plain\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
  client.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`);
}
