import { z } from "zod";
import { messageOf } from "../base/errors.ts";
import { anchored } from "../base/match.ts";
import { isPlaceholder, replacePlaceholders } from "../base/placeholders.ts";
import { name, strictTable, variableName, variables } from "./fields.ts";
import { NETWORK_MODES } from "./task-schema.ts";

const text = z.string().regex(/\S/, "is empty. Give it a value, or remove it");
const names = z.array(name);
const item = z.union([text, z.number()]);

/** Other languages give these a meaning. JavaScript reads them as plain letters, with no complaint. */
const FOREIGN_SYNTAX = /^(?:\\.|[^\\])*?(\\[AGHKPQRXZhpz]|\[:[a-z]+:\])/s;

const pattern = text.superRefine((source, context) => {
  const foreign = FOREIGN_SYNTAX.exec(source)?.[1];
  if (foreign) {
    context.addIssue(
      `has ${foreign}, which JavaScript reads as plain text. List the characters, and leave out anchors`,
    );
  }
  try {
    anchored(replacePlaceholders(source, () => "x"));
  } catch (error) {
    const reason = messageOf(error).split(": ").at(-1);
    context.addIssue(`is no regular expression of JavaScript: ${reason}. Put \\ before a sign that is meant as text`);
  }
});

const FORMS = ["matches", "number", "json", "command"] as const;

const expectTable = z
  .strictObject({
    matches: pattern.optional().describe("A regular expression for the whole answer."),
    number: z
      .union([z.number(), z.string().refine(isPlaceholder, "write a number, without quotes")])
      .optional()
      .describe("A number."),
    within: z.number().min(0).optional().describe("How far from `number` the answer may be."),
    json: z.unknown().optional().describe("A JSON value. The order of an object's keys is free."),
    command: text.optional().describe("Shell that prints the truth, with the verifier's rights."),
  })
  .refine((table) => FORMS.filter((form) => table[form] !== undefined).length === 1, {
    error: `give exactly one of ${FORMS.join(", ")}. An object that is the answer goes under json`,
  })
  .refine((table) => table.within === undefined || table.number !== undefined, "within goes only with number");

const toolCall = z.strictObject({
  tool: text.describe("The tool's name."),
  input: z.record(z.string(), z.unknown()).optional().describe("Its arguments."),
  pick: text.optional().describe("A jq filter that takes the answer from the result."),
  as: variableName.optional().describe("The name under which later calls use this one's answer, as {{name}}."),
  server: name.optional().describe("The MCP server, where the task has several."),
});

const toolSteps = z.union([text, toolCall, z.array(toolCall).min(1)]);

const solveTable = strictTable({
  cli: text.optional().describe("Shell that prints the answer. It serves skills too."),
  mcp: toolSteps.optional().describe("Shell, a tool call, or a list of calls whose last gives the answer."),
  mcpc: toolSteps.optional().describe("As `mcp`, which is its default."),
});

const callName = text.regex(/^(?!mcp__)/, "write the tool's own name, without what a harness puts before it");
const callNames = z.union([callName, z.array(callName)]).transform((given) => [given].flat());

const callRules = strictTable({
  uses: callNames.optional().describe("Tools or subcommands that a good run calls."),
  avoids: callNames.optional().describe("Tools or subcommands that a good run does not call."),
  at_most: z.int().min(0).optional().describe("The most connector calls that a good run makes."),
  skill: z.boolean().optional().describe("Whether the agent should load the skill."),
});

const keys = {
  ask: text.optional().describe("What the agent is asked."),
  expect: z
    .union([item, z.array(item).min(1), expectTable])
    .optional()
    .describe("The answer: a text, a number, a list in any order, or one of matches, number, json and command."),
  check: text.optional().describe("Shell that exits 0 for a pass, with the verifier's rights."),
  rubric: text.optional().describe("A sentence that a model judge must find true of the final message."),
  judge: z
    .string()
    .regex(/^[\w-]+\/\S+$/, "write provider/model")
    .optional()
    .describe("The model that judges `rubric`, as provider/model."),
  setup: text.optional().describe("Shell that runs first. The fields of a JSON object that it prints fill {{name}}."),
  cleanup: text.optional().describe("Shell that runs last, however the trial ended."),
  env: variables.optional().describe("Variables for `setup` and `cleanup`."),
  files: text.optional().describe("A folder, by its path from this file, that is copied to /app."),
  solve: z
    .union([text, solveTable])
    .optional()
    .describe("The reference solution: shell for every kind of connector, or a solution for each kind."),
  calls: callRules.optional().describe("What a good run calls. It is reported, and never scored."),
  apps: names.optional().describe("The apps that the task needs."),
  connectors: names.min(1).optional().describe("The only connectors or kinds that it runs with."),
  guessable: z.boolean().optional().describe("Whether it can be passed without its apps."),
  shared_verifier: z.boolean().optional().describe("Run the verifier among the agent's own processes and programs."),
  timeout_sec: z.number().positive().optional().describe("The agent's time."),
  network: z.enum(NETWORK_MODES).optional().describe("The network policy, as `network_mode` in task.toml."),
};

const taskKey = z
  .string()
  .regex(/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+-]{0,99}$/u, "name a task with letters, digits and _ . + - only");

/** A task may set a key to nothing, which takes away the suite's default. */
const entry = z.strictObject(
  Object.fromEntries(
    Object.entries(keys).map(([key, schema]) => [key, schema.nullable().describe(schema.description ?? "")]),
  ) as { [Key in keyof typeof keys]: z.ZodNullable<(typeof keys)[Key]> },
);

export const suiteSchema = strictTable({
  ...keys,
  tasks: z.record(taskKey, entry).describe("The tasks, by name. Every other key is a default for each of them."),
});

/** What a file holds. */
export type ShortTaskInput = z.input<z.ZodObject<typeof keys>> & { solve?: Solve; calls?: CallRules };
export type SuiteInput = ShortTaskInput & { tasks: Record<string, ShortTaskInput> };

export type Suite = z.output<typeof suiteSchema>;
/** One task, with the suite's defaults. */
export type ShortTask = Omit<Suite, "tasks" | "ask"> & { ask: string };
export type Expect = NonNullable<ShortTask["expect"]>;
export type ToolCall = z.output<typeof toolCall>;
export type Solve = string | z.output<typeof solveTable>;
export type CallRules = z.output<typeof callRules>;
