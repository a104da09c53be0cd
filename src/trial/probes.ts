import { SERVER_START_SECONDS } from "../guest/layout.ts";
import type { Cell } from "../project/model.ts";
import type { CallEvent } from "../record/evidence.ts";
import { agentEnv, type TrialSandbox } from "./sandbox.ts";
import { runStep } from "./steps.ts";

/** A server that refuses one era's handshake is started again for the other. */
const PROBE_SECONDS: number = 2 * SERVER_START_SECONDS + 10;

/** Proves that each connector answers, as the agent would reach it. Resolves to what each MCP server offers. */
export async function probe(
  sandbox: TrialSandbox,
  user: string | undefined,
  signal: AbortSignal,
): Promise<CallEvent[]> {
  const ask = (cell: Cell, log: string, command: string, env: Record<string, string> = {}): Promise<string> =>
    runStep(sandbox, {
      title: `The probe of app ${cell.app} through ${cell.connector}`,
      log: `${cell.app}-${cell.connector}-${log}`,
      cause: "probe",
      app: cell.app,
      request: {
        command,
        cwd: sandbox.workdir,
        env: { ...agentEnv(sandbox), ...env },
        user,
        timeoutSec: PROBE_SECONDS,
        signal,
      },
    });
  const probeCell = async (cell: Cell): Promise<CallEvent[]> => {
    const events: CallEvent[] = [];
    for (const { name: server } of cell.servers) {
      const at = Date.now();
      const output = await ask(cell, `probe-${server}`, 'mcp-call "$PROBED_SERVER" --probe', { PROBED_SERVER: server });
      events.push({ type: "tools", at, app: cell.app, server, ...JSON.parse(output) });
    }
    if (cell.probe !== undefined) await ask(cell, "probe", `set -eo pipefail\n${cell.probe}`);
    return events;
  };
  // Every probe ends before any failure is raised, so that none runs on into the teardown.
  const results = await Promise.allSettled(
    sandbox.context.job.appCells.flatMap(({ cell }) => (cell ? [probeCell(cell)] : [])),
  );
  return results.flatMap((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}
