import { mapTexts } from "../base/collections.ts";
import { literal } from "../base/placeholders.ts";
import { shellWord } from "../base/strings.ts";
import type { ShortTaskInput, ToolCall as SuiteCall } from "../project/suite-schema.ts";
import type { Call, CommandCall, Proposal, ToolCall } from "./proposal.ts";

/** The proposal as a task of a suite. All that the model wrote stays text, but for its references to earlier calls. */
export function entryOf({ ask, answer, calls }: Proposal): ShortTaskInput {
  const namesBefore = (index: number): string[] => calls.slice(0, index).flatMap((call) => call.as ?? []);
  const tools = calls.flatMap((call, index) => (isCommand(call) ? [] : suiteCall(call, namesBefore(index))));
  const lines = calls.flatMap((call, index) =>
    isCommand(call) ? shellLine(call, namesBefore(index), index === calls.length - 1) : [],
  );
  return {
    ask: literal(ask),
    expect: mapTexts(answer, literal),
    solve: lines.length > 0 ? { cli: literal(lines.join("\n")) } : { mcp: tools.length > 1 ? tools : tools[0] },
  };
}

export function isCommand(call: Call): call is CommandCall {
  return "command" in call;
}

function suiteCall({ tool, server, input, pick, as }: ToolCall, names: string[]): SuiteCall {
  const written = (text: string): string => withReferences(text, names, literal, (name) => `{{${name}}}`);
  const hasInput = Object.keys(input).length > 0;
  return { tool, server, input: hasInput ? mapTexts(input, written) : undefined, pick: written(pick), as };
}

function shellLine({ command, text, pick, as }: CommandCall, names: string[], isLast: boolean): string {
  const words = command.map((word) => withReferences(word, names, shellWord, (name) => `"\${${name}}"`) || "''");
  const line = `${words.join(" ")} | jq ${text ? "-Rsr" : "-r"} ${shellWord(pick)}`;
  return isLast ? line : as ? `${as}=$(${line})` : `${line} >/dev/null`;
}

/** Rewrites a text piece by piece. Only the `names` count as references. */
function withReferences(
  text: string,
  names: string[],
  plain: (piece: string) => string,
  reference: (name: string) => string,
): string {
  const pieces = names.length > 0 ? text.split(new RegExp(`\\{\\{ ?(${names.join("|")}) ?\\}\\}`)) : [text];
  return pieces.map((piece, index) => (index % 2 === 1 ? reference(piece) : piece && plain(piece))).join("");
}
