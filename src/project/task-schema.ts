import { z } from "zod";
import { name, strictTable, variables } from "./fields.ts";
import type { KeyPath } from "./model.ts";

export const NETWORK_MODES = ["no-network", "public", "allowlist"] as const;

const phase = z.looseObject({
  network_mode: z.enum(NETWORK_MODES).optional(),
  // Harbor also takes a number in quotes.
  timeout_sec: z
    .preprocess((value) => (typeof value === "string" && Number(value)) || value, z.number().positive())
    .optional(),
  env: z.record(z.string(), z.string()).optional(),
  allowed_hosts: z.array(z.string()).optional(),
  user: z.union([z.string(), z.number()]).optional(),
});

const environment = phase.extend({
  docker_image: z.string().optional(),
  os: z.string().optional(),
  gpus: z.number().optional(),
});

const verifier = phase.extend({ environment: environment.optional(), environment_mode: z.string().optional() });

const phases = z.looseObject({ agent: phase.optional(), verifier: verifier.optional() });

/** Harbor checks its own tables. These are the parts of them that decide where and how a task can run. */
export const taskSchema = phases.extend({
  environment: environment.optional(),
  solution: phase.optional(),
  steps: z.array(phases.extend({ name: z.string() })).optional(),
  connector_evals: strictTable({
    apps: z.array(name).optional(),
    connectors: z.array(name).min(1).optional(),
    env: variables.default({}),
    guessable: z.boolean().default(false),
    shared_verifier: z.boolean().default(false),
    setup_values: z.boolean().default(false),
  }).optional(),
});

export type TaskFile = z.output<typeof taskSchema>;

export function phaseTables(file: TaskFile): { path: KeyPath; table: z.output<typeof phase> }[] {
  const holders = [
    { at: [], holder: file },
    ...(file.steps ?? []).map((holder, index) => ({ at: ["steps", index], holder })),
  ];
  const tables = [
    { path: ["environment"], table: file.environment },
    { path: ["solution"], table: file.solution },
    ...holders.flatMap(({ at, holder }) => [
      { path: [...at, "agent"], table: holder.agent },
      { path: [...at, "verifier"], table: holder.verifier },
      { path: [...at, "verifier", "environment"], table: holder.verifier?.environment },
    ]),
  ];
  return tables.flatMap(({ path, table }) => (table ? [{ path, table }] : []));
}
