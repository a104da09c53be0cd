import { toWire } from "../guest/daemon/protocol.ts";
import type { Shell } from "../guest/sandbox.ts";
import type { JobConfig } from "../plan/job-config.ts";
import type { Bridge } from "./bridge.ts";

/**
 * An environment class that Harbor starts and stops, by Harbor's name for it or as module:Class. Once it has started,
 * Harbor's commands come to the CLI and run in the `Started.shell`. Harbor moves files by itself.
 */
export function providerEnvironment(provider: string, kwargs: Record<string, unknown> = {}): JobConfig["environment"] {
  return { import_path: "connector_evals_bridge.provider:ProviderEnvironment", kwargs: { ...kwargs, provider } };
}

/** The class's own exec and transfers. A timeout or an abort rejects; whether it kills anything is up to the class. */
export function harborShell(bridge: Bridge, trial: string, session: string): Shell {
  return {
    exec: ({ command, cwd, env, user, timeoutSec, signal }) =>
      bridge.call("shellExec", { trial, session, request: { command, cwd, env, user }, seconds: timeoutSec }, signal),
    async writeFiles(files) {
      if (files.length > 0) await bridge.call("shellWrite", { trial, session, files: files.map(toWire) });
    },
    downloadFile: (source, target) => bridge.call("shellDownload", { trial, session, source, target }),
  };
}
