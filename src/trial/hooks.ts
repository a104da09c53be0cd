import { messageOf } from "../base/errors.ts";
import type { TrialGateway } from "../gateway/gateway.ts";
import { BEGIN_AGENT_PHASE, END_AGENT_PHASE, verifierFiles } from "../generate/trial-files.ts";
import { LIB_DIR, PROXY_PORT } from "../guest/layout.ts";
import type { ExecResult } from "../guest/sandbox.ts";
import type { ParamsOf, TrialHandlers } from "../harbor/protocol.ts";
import { verifierVariables } from "../plan/job-config.ts";
import type { Variables } from "../project/model.ts";
import type { CallEvent } from "../record/evidence.ts";
import type { TrialError } from "../record/record.ts";
import type { Sidecars } from "../sandboxes/sandboxes.ts";
import type { AppServer } from "./app-server.ts";
import { type TrialContext, TrialFault } from "./context.ts";
import { collectCalls } from "./evidence.ts";
import { withoutModelHosts } from "./gateway-spec.ts";
import { noteLimits } from "./limits.ts";
import { downloadFromSidecar, findOversized, transfer } from "./oversized.ts";
import { probe } from "./probes.ts";
import {
  agentEnv,
  enterPhase,
  execIn,
  libFiles,
  libVariables,
  openTrialSandbox,
  removeVerifierFiles,
  type TrialSandbox,
  trialVariables,
} from "./sandbox.ts";
import { cleanUp, hasCleanup, setUp, tearDown } from "./scripts.ts";
import type { SecretScope, TrialSecrets } from "./secrets.ts";
import { fillInstruction } from "./setup-values.ts";

/** Harbor cannot grade without these folders, and an agent can remove them. Prints those that it had to make. */
const RESTORE_LOGS = `for dir in /logs /logs/agent /logs/verifier /logs/artifacts; do
  [ -d $dir ] || { rm -f $dir; mkdir -m 777 $dir; echo $dir; }
done`;

/** Answers Harbor at each phase of one trial. */
export class TrialHooks implements TrialHandlers {
  /** The first thing of ours that went wrong. */
  fault: TrialError | undefined;
  /** Whether all that costs money is over, and only the verdict is missing. */
  agentDone = false;
  /** Whether the verdict is in too. */
  judged = false;
  readonly #shared: Pick<TrialSandbox, "context" | "gateway" | "secrets" | "agentSecrets">;
  readonly #servers: AppServer[];
  readonly #sandboxes = new Map<string, Promise<TrialSandbox>>();
  /** The agent's sandbox. */
  #main: TrialSandbox | undefined;
  #user: string | undefined;
  #verifier: SecretScope | undefined;
  #probed: CallEvent[] | undefined;
  #owed = { teardown: false, cleanup: false };
  #tornDown: Promise<void> | undefined;
  #finished: Promise<void> | undefined;

  constructor(context: TrialContext, secrets: TrialSecrets, gateway: TrialGateway | undefined, servers: AppServer[]) {
    this.#shared = { context, secrets, gateway, agentSecrets: secrets.open("agent", gateway) };
    this.#servers = servers;
  }

  async start(params: ParamsOf<"start">, signal: AbortSignal): Promise<void> {
    const starting = this.#start(params, signal);
    this.#sandboxes.set(params.session, starting);
    this.policy(params);
    await this.#notingFault(() => starting);
  }

  policy({ policy }: ParamsOf<"policy">): void {
    this.#shared.gateway?.setPolicy(withoutModelHosts(policy, this.#shared.context));
  }

  async exec({ session, request }: ParamsOf<"exec">, signal: AbortSignal): Promise<ExecResult> {
    const env = (this.#verifier ?? this.#shared.agentSecrets).fillBridgePlaceholders(request.env ?? {});
    // Harbor records only a trial's first exception, which may be the agent's.
    const { observed } = this.#shared.context;
    if (this.#verifier) signal.addEventListener("abort", () => (observed.verifierTimedOut = true));
    return execIn(await this.#sandbox(session), { ...request, env, signal });
  }

  async transfer(params: ParamsOf<"transfer">): Promise<void> {
    return transfer(await this.#sandbox(params.session), params);
  }

  async oversized({ session, source }: ParamsOf<"oversized">): Promise<string[]> {
    return findOversized(await this.#sandbox(session), source);
  }

  async serviceExec(params: ParamsOf<"serviceExec">, signal: AbortSignal): Promise<ExecResult> {
    return (await this.#sidecars(params)).exec(params.service, { ...params.request, signal });
  }

  async serviceDownload(params: ParamsOf<"serviceDownload">): Promise<void> {
    await downloadFromSidecar(this.#shared.context, await this.#sidecars(params), params);
  }

  /** Harbor stops `main` before it collects from sidecars. It stays while a script has yet to run in it. */
  async serviceStop(params: ParamsOf<"serviceStop">): Promise<void> {
    if (!this.#owed.teardown && !this.#owed.cleanup) await (await this.#sidecars(params)).stop(params.service);
  }

  /** Harbor calls this for each step of a task. Resolves to the agent's variables. */
  agentStart({ user, policy }: ParamsOf<"agentStart">, signal: AbortSignal): Promise<Variables> {
    return this.#notingFault(async () => {
      const sandbox = this.#main;
      if (sandbox === undefined || this.fault) throw new Error(this.fault?.message ?? "The sandbox has not started");
      this.#user = user ?? undefined;
      sandbox.gateway?.setAgentPolicy(withoutModelHosts(policy, sandbox.context));
      if (this.#probed === undefined) this.#probed = await this.#prepare(sandbox, signal);
      else if (sandbox.started.hasRuntime) await removeVerifierFiles(sandbox);
      const solves = sandbox.context.job.harbor.agents[sandbox.context.agentIndex]?.name === "oracle";
      const hide = solves ? "" : `rm -rf ${LIB_DIR}; `;
      if (sandbox.started.hasRuntime) await execIn(sandbox, { command: hide + BEGIN_AGENT_PHASE, user: "root" });
      enterPhase(sandbox, "agent");
      return { ...(solves && libVariables(sandbox)), ...agentEnv(sandbox) };
    });
  }

  instruction({ text }: ParamsOf<"instruction">): string {
    return fillInstruction(this.#shared.context, text);
  }

  agentEnd({ last }: ParamsOf<"agentEnd">): Promise<void> {
    return this.#notingFault(async () => {
      const sandbox = this.#main;
      if (sandbox === undefined) return;
      this.agentDone = last && !sandbox.context.services.interrupt.aborted;
      enterPhase(sandbox, "teardown");
      await noteLimits(sandbox);
      if (sandbox.started.hasRuntime) {
        const { stdout } = await execIn(sandbox, { command: `${END_AGENT_PHASE}; ${RESTORE_LOGS}`, user: "root" });
        sandbox.context.observed.logsRemoved ||= stdout.includes("/logs/agent");
        const missing = await collectCalls(sandbox, this.#probed ?? []);
        this.fault ??= missing;
        await sandbox.started.shell.writeFiles(libFiles(sandbox.context));
      }
      if (last) await this.#tearDown(sandbox);
    });
  }

  /** Resolves to the verifier's variables. */
  verifierStart({ session }: ParamsOf<"verifierStart">): Promise<Variables> {
    return this.#notingFault(async () => {
      const sandbox = await this.#sandbox(session);
      const { context, started, secrets, gateway } = sandbox;
      // Reward Kit would take a file that the agent put among the tests for a check.
      if (sandbox === this.#main && !context.task.needs.ownImage && started.hasRuntime) {
        await execIn(sandbox, { command: "rm -rf /tests /logs/verifier/*", user: "root" });
      }
      if (started.hasRuntime) await started.shell.writeFiles([...verifierFiles(), ...libFiles(context)]);
      enterPhase(sandbox, "verifier");
      this.#verifier = secrets.open("task", gateway);
      return {
        ...libVariables(sandbox),
        ...this.#verifier.resolve(verifierVariables(context.job.appCells)),
        ...trialVariables(context),
        ...(gateway && { CONNECTOR_EVALS_GATEWAY_PORTS: [PROXY_PORT, ...gateway.redirects.ports].join(",") }),
      };
    });
  }

  verifierEnd(): void {
    this.judged ||= this.agentDone && this.#verifier !== undefined;
    this.#verifier?.revoke();
    this.#verifier = undefined;
  }

  warn({ text }: ParamsOf<"warn">): void {
    this.#shared.context.warnings.push(text);
  }

  /** Resolves to whether the sandbox may go. The agent's must stay while a script has yet to run in it. */
  async stop({ session }: ParamsOf<"stop">): Promise<boolean> {
    const sandbox = await this.#sandboxes.get(session)?.catch(() => undefined);
    if (sandbox !== undefined && sandbox === this.#main && (this.#owed.teardown || this.#owed.cleanup)) return false;
    if (sandbox !== undefined) await noteLimits(sandbox);
    await sandbox?.started.sandbox?.stop();
    return true;
  }

  /** Runs the scripts that are still owed, and stops every sandbox. It is safe to call twice. */
  finish(): Promise<void> {
    this.#finished ??= (async () => {
      this.verifierEnd();
      const sandbox = this.#main;
      if (sandbox !== undefined) await this.#tearDown(sandbox);
      if (sandbox !== undefined && this.#owed.cleanup) {
        enterPhase(sandbox, "cleanup");
        await sandbox.started.shell.writeFiles(libFiles(sandbox.context)).catch(() => {});
        await cleanUp(sandbox);
      }
      this.#owed.cleanup = false;
      await Promise.all([...this.#sandboxes.keys()].map((session) => this.stop({ session })));
    })();
    return this.#finished;
  }

  async #start(params: ParamsOf<"start">, signal: AbortSignal): Promise<TrialSandbox> {
    const role = this.#sandboxes.size === 0 ? "agent" : "verifier";
    const sandbox = await openTrialSandbox(this.#shared, { ...params, role, signal });
    if (role === "agent") this.#main = sandbox;
    return sandbox;
  }

  async #prepare(sandbox: TrialSandbox, signal: AbortSignal): Promise<CallEvent[]> {
    const { job } = sandbox.context;
    await Promise.all(this.#servers.map((server) => server.ready(signal)));
    this.#owed = { teardown: job.appCells.some(({ cell }) => cell?.teardown), cleanup: hasCleanup(sandbox.context) };
    await setUp(sandbox, this.#user, signal);
    enterPhase(sandbox, "probe");
    return probe(sandbox, this.#user, signal);
  }

  async #tearDown(sandbox: TrialSandbox): Promise<void> {
    if (this.#owed.teardown) {
      enterPhase(sandbox, "teardown");
      // An interrupt can come while the scripts run, and the sandbox must then stay until they end.
      this.#tornDown ??= tearDown(sandbox, this.#user);
      await this.#tornDown;
      this.#owed.teardown = false;
    }
    sandbox.agentSecrets.revoke();
  }

  #sandbox(session: string): Promise<TrialSandbox> {
    return this.#sandboxes.get(session) ?? Promise.reject(new Error("The sandbox has not started"));
  }

  async #sidecars({ session, service }: ParamsOf<"serviceStop">): Promise<Sidecars> {
    const { sidecars } = (await this.#sandbox(session)).started;
    if (sidecars === undefined) throw new Error(`The task has no service "${service}"`);
    return sidecars;
  }

  async #notingFault<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      this.fault ??=
        error instanceof TrialFault ? error.fault : { cause: "sandbox", message: messageOf(error), retryable: true };
      throw error;
    }
  }
}
