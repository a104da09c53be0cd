// Where a model's input tokens go. It holds names and counts, and none of the text.
import { z } from "zod";
import { groupsOf, sum, sumOfKnown } from "../base/collections.ts";

export const CONTEXT_PARTS = ["harness", "connector", "skills", "results", "rest"] as const;

export const shareSchema = z.object({
  /** `connector`: its schemas and instructions. `rest`: the task, and the model's own messages. */
  part: z.enum(CONTEXT_PARTS).catch("rest"),
  app: z.string().optional(),
  /** Whose results these are. With no app, it is one of the harness's own tools. */
  tool: z.string().optional(),
  /** Counted in each model call that had them in its context. */
  tokens: z.number(),
  /** Of results: each counted once. */
  returned: z.number().optional(),
});

/** The shares add up to the input tokens of this many model calls. */
export const contextSchema = z.object({ turns: z.number(), shares: z.array(shareSchema) });

export type ContextPart = (typeof CONTEXT_PARTS)[number];
export type ContextShare = z.output<typeof shareSchema>;
export type ContextUse = z.output<typeof contextSchema>;

/** One share for each part, app and tool. */
export function mergeShares(shares: ContextShare[]): ContextShare[] {
  return groupsOf(shares, ({ part, app, tool }) => `${part}\0${app}\0${tool}`).map((group) => {
    const returned = sumOfKnown(group.map((share) => share.returned));
    return { ...group[0], tokens: sum(group.map(({ tokens }) => tokens)), ...(returned !== null && { returned }) };
  });
}
