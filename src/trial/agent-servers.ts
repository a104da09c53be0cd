import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Address, Sandbox } from "../guest/sandbox.ts";
import type { TrialContext } from "./context.ts";

/** A server that the agent started last may not listen yet. */
const LOOK_AGAIN_MS = 50;
const MOST_SERVERS = 256;

/** Offers the servers of the agent's sandbox in the verifier's, and then each new one until `signal` aborts. */
export async function offerServers(
  context: TrialContext,
  agent: Sandbox,
  verifier: Sandbox,
  signal: AbortSignal,
): Promise<void> {
  const offered = new Set<string>();
  const look = async (): Promise<boolean> => {
    const { processes, servers } = await agent.running();
    for (const address of servers) {
      if (offered.has(JSON.stringify(address)) || offered.size >= MOST_SERVERS) continue;
      offered.add(JSON.stringify(address));
      // An address that is in use there stays the verifier's own.
      const offering = verifier.offer(address, (client) => relay(context, address, client, agent));
      await offering.then(() => context.met.offered(address)).catch(() => {});
    }
    return processes > 0;
  };
  const keepLooking = async (): Promise<void> => {
    do await sleep(LOOK_AGAIN_MS, undefined, { signal });
    while (await look());
  };
  if (await look()) keepLooking().catch(() => {});
}

/** Every connection of the verifier's to the agent's sandbox passes through here. */
function relay(context: TrialContext, address: Address, client: Duplex, agent: Sandbox): void {
  const server = agent.reach(address);
  client.pipe(server).pipe(client);
  context.met.connected(address, client, server);
  server.once("close", () => (server.readableEnded ? client.end() : client.destroy()));
  client.once("close", () => (client.readableEnded ? server.end() : server.destroy()));
}
