import { allEnded } from "../base/collections.ts";
import type { OfferedServer } from "../context/offer.ts";
import { SERVER_START_SECONDS } from "../guest/layout.ts";
import { cellsOf } from "../plan/assign.ts";
import type { Cell } from "../project/model.ts";
import type { CallEvent } from "../record/evidence.ts";
import { watchModelCalls } from "./model-input.ts";
import { agentEnv, type TrialSandbox } from "./sandbox.ts";
import { runStep } from "./steps.ts";

/** A server that refuses one era's handshake is started again for the other. */
const PROBE_SECONDS: number = 2 * SERVER_START_SECONDS + 10;

/**
 * Proves that each connector answers, as the agent would reach it. Resolves to what each MCP server offers, which the
 * agent's requests to its model are then held to.
 */
export async function probe(
  sandbox: TrialSandbox,
  user: string | undefined,
  signal: AbortSignal,
): Promise<CallEvent[]> {
  const options = { cwd: sandbox.workdir, user, timeoutSec: PROBE_SECONDS, signal };
  const ask = (cell: Cell, log: string, command: string, env: Record<string, string> = {}): Promise<string> =>
    runStep(sandbox, {
      title: `The probe of app ${cell.app} through ${cell.connector}`,
      log: `${cell.app}-${cell.connector}-${log}`,
      cause: "probe",
      app: cell.app,
      request: { ...options, command, env: { ...agentEnv(sandbox), ...env } },
    });
  const servers: OfferedServer[] = [];
  const probeCell = async (cell: Cell): Promise<CallEvent[]> => {
    const events: CallEvent[] = [];
    for (const { name: server } of cell.servers) {
      const at = Date.now();
      const output = await ask(cell, `probe-${server}`, 'mcp-call "$PROBED_SERVER" --probe --json', {
        PROBED_SERVER: server,
      });
      const { names, instructions, ...totals } = JSON.parse(output);
      servers.push({ name: server, names, instructions });
      events.push({ type: "tools", at, app: cell.app, server, ...totals, names });
    }
    if (cell.probe !== undefined) await ask(cell, "probe", `set -eo pipefail\n${cell.probe}`);
    return events;
  };
  // No probe may run on into the teardown.
  const events = (await allEnded(cellsOf(sandbox.context.job.appCells).map(probeCell))).flat();
  watchModelCalls(sandbox, servers);
  return events;
}
