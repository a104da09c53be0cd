import { randomUUID } from "node:crypto";
import type { Duplex } from "node:stream";
import type { FileContent } from "../base/files.ts";
import { TAGS_VARIABLE } from "../guest/layout.ts";
import type { Outbound, Redirects } from "../guest/sandbox.ts";
import type { NetworkPolicy } from "../harbor/protocol.ts";
import type { Phase, RequestEvent } from "../record/evidence.ts";
import { CLIENT_ENV, redirectsFor } from "./client-setup.ts";
import { type Credentials, createCredentials } from "./credential/credentials.ts";
import { createModelKeys, type ModelKeys } from "./credential/model-keys.ts";
import { createDispatcher } from "./dispatch.ts";
import { type Accounts, ModelLedger } from "./model/ledger.ts";
import { RequestLog } from "./observer/log.ts";
import { hostNetwork } from "./policy/network.ts";
import type { TrialSpec } from "./spec.ts";
import { createAuthority } from "./transport/authority.ts";
import { createPool } from "./transport/connections.ts";
import type { TrialState } from "./trial-state.ts";
import { loadTrust } from "./trust.ts";

export interface Gateway {
  openTrial(spec: TrialSpec, accounts?: Accounts): TrialGateway;
  close(): Promise<void>;
}

export interface TrialGateway {
  /** With `env` and `redirects`, what the sandbox needs for its clients to use the gateway. */
  files: FileContent[];
  /** Read it anew for each command. */
  readonly env: Record<string, string>;
  redirects: Redirects;
  accept(connection: Outbound): void;
  enter(phase: Phase): void;
  issuePlaceholders: Credentials["issuePlaceholders"];
  hideKeys: ModelKeys["hide"];
  models: ModelLedger;
  setPolicy(policy: NetworkPolicy): void;
  /** Harbor applies the agent's policy only around the agent. This one also holds for probes and leftover processes. */
  setAgentPolicy(policy: NetworkPolicy): void;
  /** The requests so far, with those that are still open. */
  requests(): RequestEvent[];
  close(): void;
}

/** Carries all traffic out of the sandboxes. It listens nowhere: each trial is handed its connections. */
export async function createGateway({ env }: { env: NodeJS.ProcessEnv }): Promise<Gateway> {
  const network = hostNetwork(env);
  const authority = await createAuthority();
  const trust = loadTrust(env, authority.certificate);
  const live = new Set<TrialGateway>();

  function openTrial(spec: TrialSpec, accounts?: Accounts): TrialGateway {
    const state: TrialState = {
      ...{ spec, phase: "setup", policy: { network_mode: "public", allowed_hosts: [] }, network, authority },
      ...{ credentials: createCredentials(spec), log: new RequestLog(), pool: createPool(trust.context) },
      ...{ checks: new Set(), refused: new Map(), modelKeys: createModelKeys(spec), models: new ModelLedger(accounts) },
    };
    const dispatch = createDispatcher(state);
    const sockets = new Set<Duplex>();

    function change(changes: Partial<TrialState>): void {
      Object.assign(state, changes);
      for (const check of state.checks) check();
    }

    const trial: TrialGateway = {
      files: trust.files,
      get env(): Record<string, string> {
        return { ...CLIENT_ENV, ...(state.postAgentTag && { [TAGS_VARIABLE]: state.postAgentTag }) };
      },
      redirects: redirectsFor(spec),
      accept(connection): void {
        const { socket } = connection;
        socket.on("error", () => socket.destroy()).once("close", () => sockets.delete(socket));
        if (!live.has(trial)) return void socket.destroy();
        sockets.add(socket);
        dispatch(connection);
      },
      enter(phase): void {
        if (phase === "agent") change({ phase, postAgentTag: undefined });
        else change({ phase, postAgentTag: state.phase === "agent" ? randomUUID() : state.postAgentTag });
      },
      issuePlaceholders: state.credentials.issuePlaceholders,
      hideKeys: state.modelKeys.hide,
      models: state.models,
      setPolicy: (policy) => change({ policy }),
      setAgentPolicy: (agentPolicy) => change({ agentPolicy }),
      requests: () => state.log.events(),
      close(): void {
        live.delete(trial);
        state.credentials.revokeAll();
        state.models.close();
        for (const socket of sockets) socket.destroy();
        state.pool.close();
      },
    };
    live.add(trial);
    return trial;
  }

  return {
    openTrial,
    async close(): Promise<void> {
      for (const trial of live) trial.close();
    },
  };
}
