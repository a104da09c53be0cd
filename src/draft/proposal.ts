import { z } from "zod";

export const MAX_PROPOSAL_BYTES: number = 16 * 1024;

/** Neither YAML nor a shell holds every control character, and a terminal obeys them. */
const text = z
  .string()
  .refine((value) => !/[^\P{Cc}\n\t]|\p{Cs}|[\u2028\u2029]/u.test(value), "has a control character");
const filled = text.trim().min(1);
const number = z.number().refine((value) => Math.abs(value) < 1e15, "has too many digits for a number");
const value = z.union([filled, number]);
const common = {
  // jq would take a word that starts with a dash for an option.
  pick: filled.regex(/^[^-]/, "starts with a dash"),
  as: z
    .string()
    .regex(/^[a-z][a-z0-9_]{0,29}$/, "is not a short name in lower case")
    .optional(),
};

const toolCall = z.object({
  tool: filled.regex(/^[^-]/, "starts with a dash"),
  server: filled.optional(),
  input: z.record(text, z.json()).default({}),
  ...common,
});
const commandCall = z.object({
  command: z.array(z.union([text, number.transform(String)])).min(1),
  text: z.boolean().optional(),
  ...common,
});

function schemaWith<Call extends z.ZodType>(call: Call) {
  return z.object({
    ask: filled.max(2000),
    answer: z.union(
      [value, z.boolean().transform(String), z.array(value).min(1).max(100)],
      "is no text, number or list",
    ),
    calls: z.array(call).min(1).max(12),
  });
}

const SCHEMAS = { mcp: schemaWith(toolCall), cli: schemaWith(commandCall) };

export type ToolCall = z.output<typeof toolCall>;
export type CommandCall = z.output<typeof commandCall>;
export type Call = ToolCall | CommandCall;

/** A task as a drafting agent gives it. Its calls are data, so that nothing in them runs as shell. */
export interface Proposal {
  ask: string;
  answer: string | number | (string | number)[];
  calls: Call[];
}

/** The proposal in a file's text, or what is wrong with it. */
export function parseProposal(json: string, kind: keyof typeof SCHEMAS): Proposal | string {
  if (Buffer.byteLength(json) > MAX_PROPOSAL_BYTES) return "Its file is over 16 KiB.";
  try {
    const { data, error } = SCHEMAS[kind].safeParse(JSON.parse(json.replace(/^\uFEFF/, "")));
    const [issue] = error?.issues ?? [];
    return data ?? `It is not in the form asked for: ${issue?.path.join(".") || "the file"}: ${issue?.message}.`;
  } catch {
    return "Its file is not JSON.";
  }
}
