import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { writeAtomically } from "../../files.ts";
import type { Phase } from "../../meter/evidence.ts";
import { RECORD_FILE, type StoredTrial } from "../../meter/record.ts";
import { meterTrial } from "../../meter/trial.ts";
import { appHosts, cellHosts } from "../../plan/hosts.ts";
import { secretsOf } from "../../plan/secrets.ts";
import { allServers } from "../../project/servers.ts";
import { createRedactor } from "../../secrets/redactor.ts";
import { scrubFolder } from "../../secrets/scrub.ts";
import { jobId } from "../job-files.ts";
import type { IdentifiedTrial } from "../reuse.ts";
import { removeFolder } from "../staging.ts";
import { INCOMING } from "../store.ts";
import type { Services, TrialContext } from "./context.ts";
import { conductTrial } from "./trial.ts";
import { openVault } from "./vault.ts";

/** Runs a trial, and leaves it scrubbed, metered and recorded in the run's incoming folder. */
export async function runTrial(
  trial: IdentifiedTrial,
  services: Services,
  runDir: string,
  onPhase: (phase: Phase) => void,
): Promise<StoredTrial> {
  const id = randomBytes(6).toString("hex");
  const name = `${trial.task.name.replace(/[^\w-]/g, "_").slice(0, 40)}__${id}`;
  const dir = join(services.staging, "trials", name);
  const context: TrialContext = { ...trial, services, name, dir, id, warnings: [], onPhase };
  const vault = openVault(trial.job, services);
  const jobDir = join(runDir, trial.job.name);
  mkdirSync(dir, { recursive: true });
  const fault = await conductTrial(context, vault, { dir: join(jobDir, name), jobId: jobId(jobDir) });

  const redactions = {
    ...services.redactions,
    values: [...services.redactions.values, ...Object.values(vault.tokens)],
  };
  const incoming = join(runDir, INCOMING, trial.job.name, name);
  const { withheld } = await scrubFolder(dir, incoming, redactions);
  const warnings = [
    ...context.warnings,
    ...withheld.map((path) => `${path} was withheld: it is an archive that may hold a secret.`),
  ];
  const { lookUp } = services.plan.variables;
  const record = await meterTrial(incoming, {
    label: trial.label,
    identity: trial.identity,
    attempt: trial.attempt,
    apps: trial.job.links.map(({ app, cell }) => ({
      name: app.name,
      kind: cell?.kind ?? "none",
      hosts: appHosts(app, lookUp),
      cellHosts: cellHosts(app, cell, lookUp),
      secrets: secretsOf(app.name, services.plan.variables),
      commands: app.settings.commands,
      cellCommands: cell?.commands ?? [],
      servers: (cell ? allServers(cell) : []).map((server) => server.name),
      skills: (cell?.skills ?? []).map((skill) => basename(skill)),
    })),
    allowEscapes: services.study.config.allow_escapes,
    fault,
    warnings,
    guessable: trial.task.guessable,
    settings: services.agents[trial.agentIndex]?.settings ?? {},
  });
  const text = createRedactor(redactions).text(JSON.stringify(record, null, 2));
  writeAtomically(join(incoming, RECORD_FILE), `${text}\n`);
  removeFolder(dir);
  return { ...JSON.parse(text), dir: incoming };
}
